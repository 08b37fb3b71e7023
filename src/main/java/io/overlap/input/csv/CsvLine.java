package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.SliceRow;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.unsafe.types.UTF8String;

/** A record as the input's first file would hold it. Mostly those are its own bytes. */
final class CsvLine {
  private final int[] cells;
  private final CsvDialect dialect;
  private final boolean isAsFirst;
  private final KeyBuffer rewritten = new KeyBuffer();

  /**
   * For a file of the dialect {@code own}, which has column {@code i} of the first file in {@code
   * cells[i]}.
   */
  CsvLine(int[] cells, CsvDialect own, CsvDialect first) {
    this.cells = cells;
    dialect = first;
    isAsFirst =
        own.delimiter() == first.delimiter()
            && IntStream.range(0, cells.length).allMatch(i -> cells[i] == i);
  }

  /** Makes the current record field 0 of {@code row}. */
  void put(CsvRecords record, SliceRow row) {
    if (isAsFirst && record.cellCount() == cells.length) {
      row.setSlice(0, record.start(), record.length());
      return;
    }
    rewritten.truncate(0);
    for (int i = 0; i < cells.length; i++) {
      if (i > 0) {
        rewritten.append(dialect.delimiter());
      }
      append(record.rawCell(cells[i]));
    }
    row.update(0, UTF8String.fromBytes(rewritten.bytes(), 0, rewritten.length()));
  }

  private void append(byte[] cell) {
    boolean isQuoted = dialect.quoting() && cell.length > 0 && cell[0] == CsvDialect.QUOTE;
    if (isQuoted || !ArrayUtils.contains(cell, dialect.delimiter())) {
      rewritten.append(cell, 0, cell.length);
      return;
    }
    if (!dialect.quoting()) {
      throw new UsageException(
          "A cell without quotes cannot hold %s. Write it with --output-format jsonl or parquet."
              .formatted(Printable.excerpt(new String(cell, UTF_8))));
    }
    rewritten.append(CsvDialect.QUOTE);
    for (byte value : cell) {
      if (value == CsvDialect.QUOTE || value == dialect.escape()) {
        rewritten.append(dialect.escape());
      }
      rewritten.append(value);
    }
    rewritten.append(CsvDialect.QUOTE);
  }
}
