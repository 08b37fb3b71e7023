package io.overlap.input.csv;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.files.Splits;
import io.overlap.input.text.LineReader;
import io.overlap.input.text.PieceStream;
import io.overlap.input.text.PrintedTables;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.rows.SliceRow;
import java.io.IOException;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** The rows of a piece of a CSV file that holds whole records. */
final class CsvRows implements BatchReader<InternalRow> {
  private static final String PLAIN_QUOTES =
      "If quotes are plain text in this file, add --option quote=none";

  private static final String ESCAPED_QUOTES =
      "a backslash comes before a quote, as Spark writes it by default. Add --option 'escape=\\'";

  private final CsvLayout layout;
  private final CsvHeader header;
  private final int width;
  private final int[] cells;
  private final int[] keyCells;
  private final SliceRow row;
  private final @Nullable CsvLine line;
  private final ReadCounts counts;
  private final PieceStream stream;
  private final CsvRecords records;
  private final long linesAbove;
  private final boolean isEndGuessed;
  private final boolean checksText;
  private final boolean isStylePresumed;
  private final @Nullable RepeatedHeaders headers;
  private final PlainRecords plain;
  private boolean isUnderHeader;
  private @Nullable String doubt;

  /**
   * Puts the cell {@code cells[i]} of each record in field {@code i} of {@code row}. If there is a
   * {@code line}, that is field 0 instead. An unquoted {@code \N} in one of {@code keyCells} is
   * refused.
   */
  CsvRows(
      CsvLayout layout,
      FilePiece piece,
      boolean isEndGuessed,
      CsvHeader header,
      int[] cells,
      int[] keyCells,
      @Nullable CsvLine line,
      SliceRow row,
      ReadCounts counts)
      throws IOException {
    this.isEndGuessed = isEndGuessed;
    this.line = line;
    this.layout = layout;
    this.header = header;
    this.cells = cells;
    this.keyCells = keyCells;
    this.row = row;
    this.counts = counts;
    width = header.names().size();
    checksText = !layout.input.encoding().equals(Input.RAW_BYTES);
    isStylePresumed = header.dialect.quoting().isPresumed();
    headers = layout.input.hasHeader() ? new RepeatedHeaders(header) : null;
    plain = new PlainRecords(header.dialect, width, layout.maxRecordBytes, headers);
    stream = new PieceStream(layout.storage, piece, layout.input.encoding(), counts);
    boolean isFirst = piece.start() == 0;
    linesAbove = isFirst ? header.linesAbove : 0;
    isUnderHeader = isFirst && layout.input.hasHeader();
    if (isFirst) {
      counts.droppedTitles += header.titleLines;
      counts.droppedBlanks += header.blankLines;
    }
    stream.skipNBytes(isFirst ? header.dataStart : 0);
    records = new CsvRecords(stream, header.dialect, layout.maxRecordBytes);
  }

  @Override
  public @Nullable InternalRow next() throws IOException {
    while (nextRecord()) {
      if (isBlankLine()) {
        countBlankLine();
        continue;
      }
      if (records.spansLines() && header.dialect.hasQuotes()) {
        checkQuotesAreMeant();
      }
      if (isStylePresumed && records.flaw() == null) {
        checkPresumedStyle();
      }
      String problem = problem();
      doubt = doubtAboutTable(problem != null);
      isUnderHeader = false;
      if (doubt != null && (problem != null || layout.input.where().isEmpty())) {
        problem = doubt;
      }
      if (problem == null && headers != null) {
        RepeatedHeaders.Match match = headers.match(records);
        if (match == RepeatedHeaders.Match.HEADER) {
          counts.droppedHeaders++;
          continue;
        }
        problem = doubtAboutHeader(match);
      }
      if (problem == null) {
        checkKey();
        return fillRow();
      }

      counts.rows++;
      reject(problem);
    }
    return null;
  }

  private boolean nextRecord() throws IOException {
    boolean hasNext = records.next();
    if (isEndGuessed && records.lacksLineEnd()) {
      throw new Splits.Miscut(layout.input.location());
    }
    return hasNext;
  }

  @Override
  public @Nullable String doubt() {
    return doubt;
  }

  @Override
  public void takeKeys(int field, int maxBytes, KeyArena keys) {
    // After a record that starts with a quote, the next is hardly ever plain.
    if (field < cells.length
        && cells[field] >= 0
        && records.buffer()[records.start()] != CsvDialect.QUOTE) {
      records.takeKeys(plain, cells[field], maxBytes, keys);
    }
  }

  private InternalRow fillRow() {
    row.pointTo(records.buffer());
    for (int i = line == null ? 0 : 1; i < cells.length; i++) {
      if (cells[i] < 0) {
        row.setNullAt(i);
      } else {
        records.putCell(cells[i], row, i);
      }
    }
    if (line != null) {
      line.put(records, row);
    }
    return row;
  }

  @Override
  public void reject(String problem) {
    // Skipping a record whose end is in doubt could take any number of good ones with it.
    // A key that may be null is no fault of its record, which skipping would lose.
    if ((records.flaw() != null && records.spansLines())
        || problem.equals(DoubtfulCells.NULL_KEY)) {
      throw refusal(problem);
    }
    if (layout.input.badRecords() == BadRecords.FAIL) {
      throw refusal(
          isEscaped() ? problem : problem + ", or leave such records out with --bad-records skip");
    }

    counts.badRecords++;
  }

  @Override
  public ReadCounts counts() {
    return counts;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  private UsageException refusal(String problem) {
    return new UsageException(
        "%s: %s.".formatted(stream.place(linesAbove + records.line()), problem));
  }

  /**
   * Tabs and bars are often written with no quoting. Two stray quotes then look like one cell that
   * holds all the records between them.
   */
  private void checkQuotesAreMeant() {
    char delimiter = (char) header.dialect.delimiter();
    if (delimiter != ','
        && delimiter != ';'
        && !header.showsQuoting
        && records.flaw() == null
        && !layout.input.options().containsKey(Formats.QUOTE_OPTION)
        && records
            .raw()
            .lines()
            .allMatch(
                line -> line.isEmpty() || StringUtils.countMatches(line, delimiter) == width - 1)) {
      throw refusal(
          "a quote opens a cell that runs over several lines, each of which could be a record. "
              + PLAIN_QUOTES
              + ". If they enclose cells, add --option 'quote=\"'");
    }
  }

  private @Nullable String doubtAboutHeader(RepeatedHeaders.Match match) {
    boolean isStated = layout.input.isHeaderStated();
    if (match == RepeatedHeaders.Match.OTHER_HEADER
        || (match == RepeatedHeaders.Match.OTHER_HEADER_OR_RECORD && !isStated)) {
      throw refusal(
          "a header with the columns in another order. Keep the files that were joined apart, in a folder. If this line is a record, add "
              + (match == RepeatedHeaders.Match.OTHER_HEADER
                  ? "--no-header --skip-lines 1"
                  : "--header"));
    }
    return match == RepeatedHeaders.Match.HEADER_OR_RECORD && !isStated
        ? "the header again%s, as in files that were joined. Add --header if this line is a record"
            .formatted(width > 1 ? " in another spelling" : "")
        : null;
  }

  /** What is wrong if the record is a line that a database client prints around its rows. */
  private @Nullable String doubtAboutTable(boolean isBad) {
    boolean couldBe =
        isBad
            ? records.flaw() == null
            : !layout.input.isHeaderStated()
                && (isUnderHeader || (width == 1 && records.initial(0) == '('));
    if (!couldBe) {
      return null;
    }
    String text = records.raw();
    boolean isRule =
        (isUnderHeader && PrintedTables.isRuleUnder(header.line, text))
            || (isBad && PrintedTables.isEdge(text));
    if (!isRule && !PrintedTables.isFooter(text)) {
      return null;
    }
    return "a %s, as in a table that a database client prints. Export it as CSV%s"
        .formatted(
            isRule ? "rule of dashes" : "count of rows",
            isBad
                ? ""
                : layout.input.hasHeader()
                    ? ", add --header if this line is a record"
                    : ", add --format text if this line is a key");
  }

  /** Whether the record is malformed, and has the quotes that Spark writes by default. */
  private boolean isEscaped() {
    return header.dialect.hasQuotes()
        && header.dialect.escape() == CsvDialect.QUOTE
        && records.flaw() != CsvRecords.Flaw.TOO_LONG
        && (records.flaw() != null || records.cellCount() != width)
        && records.raw().contains("\\\"");
  }

  private boolean isBlankLine() {
    return (records.isBlank() || (width > 1 && records.isOnlyBlanks()))
        && !(layout.input.nullText().isPresent() && records.cellCount() == width);
  }

  private void checkPresumedStyle() {
    String problem = DoubtfulCells.aboutStyle(records, header.dialect);
    if (problem != null) {
      throw refusal(problem);
    }
  }

  /**
   * Refuses an unquoted {@code \N} in the key. Under {@code --where} it only records the doubt,
   * since the row may be left out.
   */
  private void checkKey() {
    if (DoubtfulCells.hasExportedNull(records, keyCells)) {
      doubt = DoubtfulCells.NULL_KEY;
      if (layout.input.where().isEmpty()) {
        throw refusal(DoubtfulCells.NULL_KEY);
      }
    }
  }

  /** Whether a backslash comes before a separator or at the end of {@code text}, and is text. */
  private boolean mayHaveEscapes(String text) {
    return !header.dialect.escapesEverywhere()
        && (text.endsWith("\\") || text.contains("\\" + (char) header.dialect.delimiter()));
  }

  /** Where there is one column, a blank line is an empty cell too. */
  private void countBlankLine() {
    if (width == 1) {
      counts.rows++;
      counts.missingKeys++;
      counts.blankLines++;
    } else {
      counts.droppedBlanks++;
    }
  }

  private @Nullable String problem() {
    CsvRecords.Flaw flaw = records.flaw();
    if (flaw != null) {
      return isEscaped() ? ESCAPED_QUOTES : describe(flaw);
    }
    if (checksText && !records.isText()) {
      return LineReader.notValid(layout.input.encoding());
    }
    int count = records.cellCount();
    if (count == width
        || (count > width && count <= header.maxCells && records.filledCells() <= width)) {
      return doubtAboutQuotes();
    }
    if (isEscaped()) {
      return ESCAPED_QUOTES;
    }
    String wayOut =
        mayHaveEscapes(records.raw()) || mayHaveEscapes(header.line)
            ? DoubtfulCells.TEXT_EXPORT
            : "Put quotes around cells that hold %s, name another separator with --delimiter, pass over title lines with --skip-lines"
                .formatted(header.dialect);
    return "%s where the %s has %d. %s"
        .formatted(
            Printable.counted(count, "cell"),
            layout.input.hasHeader() ? "header" : "first line",
            width,
            wayOut);
  }

  private @Nullable String doubtAboutQuotes() {
    for (int i = 0; i < (line == null ? cells.length : width); i++) {
      int cell = line == null ? cells[i] : i;
      if (cell >= 0 && records.hasSpaceBeforeQuotes(cell)) {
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
      case UNFINISHED_ESCAPE ->
          "the file ends in a backslash that escapes nothing. Restore its end";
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
