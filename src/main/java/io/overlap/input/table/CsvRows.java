package io.overlap.input.table;

import io.overlap.input.FilePiece;
import io.overlap.input.LineReader;
import io.overlap.input.PieceStream;
import io.overlap.input.ReadCounts;
import io.overlap.kernel.Utf8;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** The rows of a piece of a CSV file that holds whole records. An empty cell is null, "" is not. */
final class CsvRows implements Records {
  private static final String PLAIN_QUOTES =
      "If quotes are plain text in this file, add --option quote=none";

  private final CsvLayout layout;
  private final CsvHeader header;
  private final int width;
  private final int[] cells;
  private final InternalRow row;
  private final ReadCounts counts;
  private final PieceStream stream;
  private final CsvRecords records;
  private final long linesAbove;
  private final boolean checksText;

  /** Puts the cell {@code cells[i]} of each record in field {@code i} of {@code row}. */
  CsvRows(
      CsvLayout layout,
      FilePiece piece,
      CsvHeader header,
      int[] cells,
      InternalRow row,
      ReadCounts counts)
      throws IOException {
    this.layout = layout;
    this.header = header;
    this.cells = cells;
    this.row = row;
    this.counts = counts;
    width = header.names().size();
    checksText = !layout.input.encoding().equals(Input.RAW_BYTES);
    stream = new PieceStream(layout.storage, piece, layout.input.encoding(), counts);
    boolean isFirst = piece.start() == 0;
    linesAbove = isFirst ? header.linesAbove : 0;
    stream.skipNBytes(isFirst ? header.dataStart : 0);
    records = new CsvRecords(stream, header.dialect, layout.maxRecordBytes);
  }

  @Override
  public @Nullable InternalRow next() throws IOException {
    while (records.next()) {
      if (records.isBlank() || (width > 1 && records.isOnlyBlanks())) {
        countBlankLine();
        continue;
      }
      String problem = problem();
      if (problem == null) {
        for (int i = 0; i < cells.length; i++) {
          row.update(i, records.isNull(cells[i]) ? null : records.cell(cells[i]));
        }
        return row;
      }
      counts.rows++;
      reject(problem);
    }
    return null;
  }

  @Override
  public void reject(String problem) {
    String place = stream.place(linesAbove + records.line());
    // Skipping a record whose end is in doubt could take any number of good ones with it.
    if (records.flaw() != null && records.spansLines()) {
      throw new UsageException("%s: %s.".formatted(place, problem));
    }
    if (layout.input.badRecords() == BadRecords.FAIL) {
      throw new UsageException(
          "%s: %s, or leave such records out with --bad-records skip.".formatted(place, problem));
    }
    counts.badRecords++;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  /** Where there is one column, a blank line is an empty cell too. */
  private void countBlankLine() {
    if (width == 1) {
      counts.rows++;
      counts.missingKeys++;
      counts.blankLines++;
    }
  }

  private @Nullable String problem() {
    CsvRecords.Flaw flaw = records.flaw();
    if (flaw != null) {
      return describe(flaw);
    }
    int start = records.start();
    if (checksText && !Utf8.isValid(records.buffer(), start, start + records.length())) {
      return LineReader.notValid(layout.input.encoding());
    }
    int count = records.cellCount();
    if (count == width
        || (count > width && count <= header.maxCells && records.filledCells() <= width)) {
      return doubtAboutQuotes();
    }
    return ("%s where the %s has %d. Put quotes around cells that hold %s, name another separator"
            + " with --delimiter, pass over title lines with --skip-lines")
        .formatted(
            Printable.counted(count, "cell"),
            layout.input.hasHeader() ? "header" : "first line",
            width,
            header.dialect);
  }

  private @Nullable String doubtAboutQuotes() {
    for (int cell : cells) {
      if (records.hasSpaceBeforeQuotes(cell)) {
        return "a space comes before a cell's opening quote. Remove it. " + PLAIN_QUOTES;
      }
    }
    return null;
  }

  private String describe(CsvRecords.Flaw flaw) {
    return switch (flaw) {
      case UNCLOSED_QUOTE -> "a quote opens a cell and never closes. " + PLAIN_QUOTES;
      case TEXT_AFTER_QUOTE ->
          "text follows a cell's closing quote. A quote inside quotes must be doubled. "
              + PLAIN_QUOTES;
      case TOO_MANY_CELLS ->
          "a record has more than %s. Name another separator with --delimiter"
              .formatted(Printable.counted(CsvRecords.MAX_CELLS, "cell"));
      case TOO_LONG ->
          "a record is longer than %s%s. Raise --max-record-size"
              .formatted(
                  Sizes.format(layout.maxRecordBytes),
                  records.spansLines() ? ", unless a quote was left open" : "");
    };
  }
}
