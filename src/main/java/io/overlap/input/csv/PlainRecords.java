package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.Words;
import org.jspecify.annotations.Nullable;

/**
 * Takes the key's cell from a run of plain records: those with the right number of cells and no
 * other special byte, which are valid text and no header, and whose key is not null. Any other
 * record is left to {@link CsvRows}.
 */
final class PlainRecords {
  private final CsvDialect dialect;
  private final int width;
  private final int maxRecordBytes;
  // A key that starts with this byte or a lower one could be blank or, alone on its line, "(2
  // rows)".
  private final int highestOddInitial;
  private final @Nullable RepeatedHeaders headers;
  // A key of this length and first byte could be null.
  private final int nullLength;
  private final byte nullInitial;

  PlainRecords(
      CsvDialect dialect, int width, int maxRecordBytes, @Nullable RepeatedHeaders headers) {
    this.dialect = dialect;
    this.width = width;
    this.maxRecordBytes = maxRecordBytes;
    this.headers = headers;
    highestOddInitial = width == 1 ? '(' : ' ';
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
    int[] ends = specials.offsets();
    int start = from;
    // One more is wanted, since a CR may be half of a line end.
    while (keys.hasRoom() && specials.seek(buffer, start, limit, width + 1)) {
      int first = specials.cursor();
      int end = ends[first + width - 1];
      int key = cell == 0 ? start : ends[first + cell - 1] + 1;
      int keyLength = ends[first + cell] - key;
      if (!hasPlainCells(buffer, ends, first)
          || keyLength == 0
          || keyLength > maxBytes
          || (buffer[key] & 0xFF) <= highestOddInitial
          || (buffer[key] == nullInitial && keyLength == nullLength)
          || end - start > maxRecordBytes
          || (headers != null && headers.couldBe(buffer, start, ends, first))
          || !specials.isText(buffer, start, end)) {
        break;
      }
      add(buffer, key, keyLength, keys);
      specials.skip(width);
      start = buffer[end] == '\r' && buffer[end + 1] == '\n' ? end + 2 : end + 1;
    }
    return start;
  }

  /** Whether the next special bytes are just the separators of a record and its line end. */
  private boolean hasPlainCells(byte[] buffer, int[] ends, int first) {
    int last = first + width - 1;
    for (int i = first; i < last; i++) {
      if (buffer[ends[i]] != dialect.delimiter()) {
        return false;
      }
    }
    return dialect.endsRecord(buffer[ends[last]]);
  }

  private static void add(byte[] buffer, int key, int length, KeyArena keys) {
    KeyBuffer out = keys.buffer();
    int start = out.extend(length + Words.SHORT_COPY_BYTES);
    out.truncate(Words.copyToEnd(buffer, key, length, out.bytes(), start));
    keys.endKey();
  }
}
