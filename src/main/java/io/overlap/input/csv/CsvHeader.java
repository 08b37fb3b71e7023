package io.overlap.input.csv;

import java.io.Serializable;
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

  /** Whether a cell near the top doubles a quote, which shows that quotes enclose cells. */
  final boolean showsQuoting;

  private final String[] names;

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
    Pattern doubling =
        Pattern.compile(
            "(^|%1$s)\"[^\"]*+(\"\"[^\"]*+)++\"(%1$s|$)"
                .formatted(Pattern.quote(Character.toString(dialect.delimiter()))));
    showsQuoting = head.lineStarts().stream().map(head::line).anyMatch(doubling.asPredicate());
  }

  /** The bytes of each name in the header's line, which {@code head} holds. */
  Map<String, byte[]> cellsIn(CsvHead head) {
    var records = new CsvRecords(head.bytes(), start, dialect);
    CsvSniffer.advance(records);
    Map<String, byte[]> cells = new HashMap<>();
    for (int i = 0; i < names.length; i++) {
      cells.put(names[i], records.cell(i).getBytes().clone());
    }
    return cells;
  }

  List<String> names() {
    return List.of(names);
  }
}
