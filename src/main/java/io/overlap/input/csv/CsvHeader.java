package io.overlap.input.csv;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What the top of one CSV file says about its records. */
final class CsvHeader implements Serializable {
  private static final long serialVersionUID = 1L;

  final CsvDialect dialect;

  /** Where its line starts, in the text as UTF-8. */
  final int start;

  /** A record may have this many cells, if those past the columns are empty. */
  final int maxCells;

  /** Where the records start, in the text as UTF-8. */
  final int dataStart;

  /** The characters before the records. */
  final int charactersAbove;

  /** The lines before the records. */
  final long linesAbove;

  /** The lines above it that are not blank, and that the user did not skip. */
  final int titleLines;

  /** The blank lines above it that the user did not skip. */
  final long blankLines;

  /** The header's first line, as it is written. */
  final String line;

  /** Whether a cell near the top doubles a quote, which shows that quotes enclose cells. */
  final boolean showsQuoting;

  private final String[] names;
  private final byte[][] cells;

  CsvHeader(
      CsvDialect dialect,
      List<String> names,
      int maxCells,
      CsvHead head,
      int start,
      int dataStart) {
    this.start = start;
    this.dialect = dialect;
    this.names = names.toArray(String[]::new);
    this.maxCells = maxCells;
    this.dataStart = dataStart;
    charactersAbove = head.charactersBefore(dataStart);
    linesAbove = head.linesBefore(dataStart);
    titleLines = head.lineStarts().indexOf(start);
    blankLines = head.blankLinesBefore(start);
    line = head.line(start);
    var records = new CsvRecords(head.bytes(), start, dialect);
    CsvSniffer.advance(records);
    cells = new byte[names.size()][];
    Arrays.setAll(cells, i -> records.cell(i).getBytes().clone());
    Pattern doubling =
        Pattern.compile(
            "(^|%1$s)\"[^\"]*+(\"\"[^\"]*+)++\"(%1$s|$)"
                .formatted(Pattern.quote(Character.toString(dialect.delimiter()))));
    showsQuoting = head.lineStarts().stream().map(head::line).anyMatch(doubling.asPredicate());
  }

  /** The bytes of a column's cell, with its blanks and without its quotes. */
  byte[] cell(int column) {
    return cells[column];
  }

  /** The cell of each column as the header spells it, by the column's name. */
  Map<String, byte[]> cellsByName() {
    Map<String, byte[]> byName = new HashMap<>();
    for (int i = 0; i < names.length; i++) {
      byName.put(names[i], cells[i]);
    }
    return byName;
  }

  List<String> names() {
    return List.of(names);
  }
}
