package io.overlap.input.csv;

import io.overlap.kernel.keys.CsvCells;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.spark.rows.SliceRow;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.types.UTF8String;

/** A record as the input's first file would hold it. Mostly those are its own bytes. */
final class CsvLine {
  private final int[] cells;
  private final CsvDialect dialect;
  private final CsvCells writer;
  private final boolean hasFirstsDelimiter;
  private final boolean isAsFirst;
  private final KeyBuffer rewritten = new KeyBuffer();

  /**
   * For a file of the dialect {@code own}, which has column {@code i} of the first file in {@code
   * cells[i]}.
   */
  CsvLine(int[] cells, CsvDialect own, CsvDialect first) {
    this.cells = cells;
    dialect = first;
    writer = new CsvCells(first.quoting(), (char) first.delimiter());
    hasFirstsDelimiter = own.delimiter() == first.delimiter();
    isAsFirst = hasFirstsDelimiter && IntStream.range(0, cells.length).allMatch(i -> cells[i] == i);
  }

  /** Makes the current record field 0 of {@code row}. */
  void put(CsvRecords record, SliceRow row) {
    if (isAsFirst && record.cellCount() == cells.length && !endsInCarriageReturn(record)) {
      row.setSlice(0, record.start(), record.length());
      return;
    }
    rewritten.truncate(0);
    for (int i = 0; i < cells.length; i++) {
      if (i > 0) {
        rewritten.append(dialect.delimiter());
      }
      append(record, cells[i]);
    }
    row.update(0, UTF8String.fromBytes(rewritten.bytes(), 0, rewritten.length()));
  }

  /**
   * Whether the record ends in a CR that is data. Copied unchanged, it would seem to end in CRLF.
   */
  private boolean endsInCarriageReturn(CsvRecords record) {
    return dialect.escapesEverywhere()
        && record.length() > 0
        && record.buffer()[record.start() + record.length() - 1] == '\r';
  }

  private void append(CsvRecords record, int cell) {
    if (record.isNull(cell)) {
      writer.appendNull(rewritten);
    } else if (!dialect.escapesEverywhere() && (hasFirstsDelimiter || record.isQuoted(cell))) {
      byte[] raw = record.rawCell(cell);
      rewritten.append(raw, 0, raw.length);
    } else {
      byte[] text = record.cell(cell).getBytes();
      writer.append(text, 0, text.length, rewritten);
    }
  }
}
