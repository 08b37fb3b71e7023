package io.overlap.input.csv;

import io.overlap.kernel.keys.Words;
import java.util.Arrays;

/**
 * Finds the bytes of CSV that may be more than text, 64 bytes at a time: separators, quotes,
 * escapes and line ends.
 */
final class CsvSpecials {
  private static final int STRIDE_BYTES = Long.SIZE;

  private final byte delimiter;
  private final byte escape;
  // Bit i is set if the byte at maskStart + i is special.
  private long mask;
  private int maskStart = -STRIDE_BYTES;

  CsvSpecials(CsvDialect dialect) {
    delimiter = dialect.delimiter();
    escape = dialect.escape();
  }

  /** Must be called whenever the buffer's content changes. */
  void forget() {
    maskStart = -STRIDE_BYTES;
  }

  /**
   * The first special byte from {@code from} on, or {@code limit}. Other control characters count
   * too.
   */
  int next(byte[] buffer, int from, int limit) {
    for (int at = from; at < limit; at = maskStart + STRIDE_BYTES) {
      if (Integer.compareUnsigned(at - maskStart, STRIDE_BYTES) >= 0) {
        maskStart = at;
        mask =
            at + STRIDE_BYTES <= buffer.length
                ? maskAt(buffer, at)
                : maskAt(Arrays.copyOfRange(buffer, at, at + STRIDE_BYTES), 0);
      }
      long rest = mask >>> (at - maskStart);
      if (rest != 0) {
        return Math.min(limit, at + Long.numberOfTrailingZeros(rest));
      }
    }
    return limit;
  }

  private long maskAt(byte[] bytes, int at) {
    long found = 0;
    for (int i = 0; i < STRIDE_BYTES; i += Long.BYTES) {
      long word = Words.getLong(bytes, at + i);
      long special =
          Words.equalBytes(word, delimiter)
              | Words.equalBytes(word, CsvDialect.QUOTE)
              | Words.bytesBelow(word, '\r' + 1);
      found |=
          Words.gather(
                  escape == CsvDialect.QUOTE ? special : special | Words.equalBytes(word, escape))
              << i;
    }
    return found;
  }
}
