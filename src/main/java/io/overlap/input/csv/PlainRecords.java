package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Takes the key's cell from a run of plain records: those with the right number of cells and no
 * quote or escape, which are valid text and no header, and whose key is not null. Any other record is left to {@link CsvRows}.
 */
final class PlainRecords {
  private final CsvDialect dialect;
  private final int width;
  private final int maxRecordBytes;
  // A key that starts with this byte or a lower one could be blank or, alone on its line, "(2
  // rows)".
  private final int highestOddInitial;
  private final @Nullable RepeatedHeaders headers;
  private final boolean stopsAtQuote;
  private final boolean stopsAtBackslash;
  // A key of this length and first byte could be null.
  private final int nullLength;
  private final byte nullInitial;
  // Cell i starts at starts[i], and ends a byte before the next.
  private final int[] starts;

  PlainRecords(
      CsvDialect dialect, int width, int maxRecordBytes, @Nullable RepeatedHeaders headers) {
    this.dialect = dialect;
    this.width = width;
    this.maxRecordBytes = maxRecordBytes;
    this.headers = headers;
    highestOddInitial = width == 1 ? '(' : ' ';
    starts = new int[width + 1];
    stopsAtQuote = dialect.hasQuotes() || dialect.quoting().isPresumed();
    stopsAtBackslash = dialect.escapesEverywhere() || dialect.quoting().isPresumed();
    byte[] reserved = dialect.quoting().reservedText().getBytes(UTF_8);
    nullLength = reserved.length;
    nullInitial = reserved[0];
  }

  /**
   * Reads records from {@code from} on, and returns where the first that it did not take starts.
   */
  int take(
      byte[] buffer,
      int from,
      int limit,
      CsvSpecials specials,
      int cell,
      int maxBytes,
      KeyArena keys) {
    byte delimiter = dialect.delimiter();
    int[] starts = this.starts;
    starts[0] = from;
    int cells = 1;
    for (int stride = from;
        stride + CsvSpecials.STRIDE_BYTES < limit;
        stride += CsvSpecials.STRIDE_BYTES) {
      for (long mask = specials.maskAt(buffer, stride); mask != 0; mask &= mask - 1) {
        int at = stride + Long.numberOfTrailingZeros(mask);
        byte value = buffer[at];
        if (value == delimiter) {
          if (cells == width) {
            return starts[0];
          }
          starts[cells++] = at + 1;
        } else if (dialect.endsRecord(value) && at >= starts[0]) {
          starts[cells] = at + 1;
          if (cells < width || !takeRecord(buffer, specials, cell, maxBytes, keys)) {
            return starts[0];
          }
          starts[0] = value == '\r' && buffer[at + 1] == '\n' ? at + 2 : at + 1;
          cells = 1;
        } else if ((value == CsvDialect.QUOTE && stopsAtQuote) || (value == CsvDialect.BACKSLASH && stopsAtBackslash)) {
          return starts[0];
        }
      }
    }
    return starts[0];
  }

  private boolean takeRecord(
      byte[] buffer, CsvSpecials specials, int cell, int maxBytes, KeyArena keys) {
    int start = starts[0];
    int length = starts[width] - 1 - start;
    int key = starts[cell];
    int keyLength = starts[cell + 1] - 1 - key;
    if (!keys.hasRoom()
        || keyLength == 0
        || keyLength > maxBytes
        || (buffer[key] & 0xFF) <= highestOddInitial
        || (buffer[key] == nullInitial && keyLength == nullLength)
        || length > maxRecordBytes
        || (headers != null && headers.couldBe(buffer, starts, length))
        || !(specials.isAsciiFrom(start) || Utf8.isValid(buffer, start, start + length))) {
      return false;
    }
    keys.buffer().append(buffer, key, keyLength);
    keys.endKey();
    return true;
  }
}
