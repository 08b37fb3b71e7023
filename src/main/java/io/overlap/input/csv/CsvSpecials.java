package io.overlap.input.csv;

import io.overlap.kernel.keys.Words;
import java.util.Arrays;

/**
 * Finds the bytes of CSV that may be more than text, 64 bytes at a time: separators, quotes,
 * escapes and line ends.
 */
final class CsvSpecials {
  static final int STRIDE_BYTES = Long.SIZE;
  private static final long ONES = Words.HIGH_BITS >>> 7;
  private static final long QUOTES = CsvDialect.QUOTE * ONES;

  private final long delimiters;
  private final long escapes;
  private int asciiFrom;
  // Bit i is set if the byte at maskStart + i is special.
  private long mask;
  private int maskStart = -STRIDE_BYTES;

  CsvSpecials(CsvDialect dialect) {
    delimiters = dialect.delimiter() * ONES;
    escapes = dialect.escape() * ONES;
  }

  /** Must be called whenever the buffer's content changes. */
  void forget() {
    asciiFrom = 0;
    maskStart = -STRIDE_BYTES;
  }

  /** The first special byte from {@code from} on, or {@code limit}. It may stop at others too. */
  int next(byte[] buffer, int from, int limit) {
    for (int at = from; at < limit; at = maskStart + STRIDE_BYTES) {
      if (Integer.compareUnsigned(at - maskStart, STRIDE_BYTES) >= 0) {
        maskStart = at;
        boolean fits = at + STRIDE_BYTES <= buffer.length;
        mask =
            fits
                ? maskAt(buffer, at)
                : maskAt(Arrays.copyOfRange(buffer, at, at + STRIDE_BYTES), 0);
        asciiFrom = fits ? asciiFrom : Integer.MAX_VALUE;
      }
      long rest = mask >>> (at - maskStart);
      if (rest != 0) {
        return Math.min(limit, at + Long.numberOfTrailingZeros(rest));
      }
    }
    return limit;
  }

  /**
   * Bit i is set if the byte at {@code at + i} is special, and perhaps if it follows one that is.
   */
  long maskAt(byte[] bytes, int at) {
    long found = 0;
    long all = 0;
    for (int i = 0; i < STRIDE_BYTES; i += Long.BYTES) {
      long word = Words.getLong(bytes, at + i);
      // Subtracting 1 from a zero byte, or the limit from a lower one, sets its top bit.
      long special =
          ((word ^ delimiters) - ONES) | ((word ^ QUOTES) - ONES) | (word - ('\r' + 1) * ONES);
      special |= escapes == QUOTES ? 0 : (word ^ escapes) - ONES;
      found |= Words.gather(special & ~word & Words.HIGH_BITS) << i;
      all |= word;
    }
    asciiFrom = (all & Words.HIGH_BITS) == 0 ? asciiFrom : Math.max(asciiFrom, at + STRIDE_BYTES);
    return found;
  }

  /** Whether the bytes from {@code from} on that were searched are all ASCII. */
  boolean isAsciiFrom(int from) {
    return asciiFrom <= from;
  }
}
