package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.internal.Quoting;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Finds the cells of well-formed records that have two readings, of which no option chose one. */
final class DoubtfulCells {
  static final String NULL_KEY =
      "a key is \\N, which is how MySQL and PostgreSQL write null. Add --null '\\N' if it is null, or"
          + " --null '' if it is text";

  static final String TEXT_EXPORT =
      "If the file has no quoting and a backslash escapes, as in the text exports of MySQL and"
          + " PostgreSQL, give --option 'escape=\\' --option quote=none";

  private static final byte[] EXPORTED_NULL = Quoting.EXPORTED_NULL.getBytes(UTF_8);

  private DoubtfulCells() {}

  /** Whether one of {@code cells} is an unquoted {@link Quoting#EXPORTED_NULL}. */
  static boolean hasExportedNull(CsvRecords record, int[] cells) {
    for (int cell : cells) {
      if (record.isWrittenAs(cell, EXPORTED_NULL)) {
        return true;
      }
    }
    return false;
  }

  /** What shows that a {@linkplain Quoting#isPresumed presumed} style may be the wrong one. */
  static @Nullable String aboutStyle(CsvRecords record, CsvDialect dialect) {
    for (int cell = 0; cell < record.cellCount(); cell++) {
      String sign = null;
      if (dialect.escapesEverywhere()) {
        sign = record.startsWithQuote(cell) && isEnclosed(record, cell) ? "is in quotes" : null;
      } else if (!record.isQuoted(cell)
          && !record.isNull(cell)
          && ArrayUtils.contains(record.rawCell(cell), CsvDialect.BACKSLASH)) {
        sign = "has a backslash outside quotes";
      }
      if (sign != null) {
        return "a cell %s, which can be read in two ways. %s. If quotes enclose cells, as Spark writes them, add --option 'quote=\"'"
            .formatted(sign, TEXT_EXPORT);
      }
    }
    return null;
  }

  private static boolean isEnclosed(CsvRecords record, int cell) {
    byte[] raw = record.rawCell(cell);
    return raw.length > 1 && raw[raw.length - 1] == CsvDialect.QUOTE;
  }
}
