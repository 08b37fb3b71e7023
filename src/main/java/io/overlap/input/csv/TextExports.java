package io.overlap.input.csv;

import io.overlap.input.records.Origin;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Quoting;
import java.util.ArrayList;
import java.util.List;

/** Recognizes MySQL's tab-separated export where the options would also suit Spark's. */
public final class TextExports {
  private TextExports() {}

  /**
   * The input with {@code quote=none} if it has {@code escape=\}, and its first records are a table
   * only when a backslash escapes tabs and line breaks. It could not be read otherwise.
   */
  public static Origin recognized(Origin origin) {
    Input input = origin.input();
    boolean hasTabs =
        input.delimiter().map(tab -> tab == '\t').orElse(origin.format().equals(Formats.TSV));
    if (!origin.isCsv()
        || !hasTabs
        || origin.dataFiles().isEmpty()
        || input.options().containsKey(Formats.QUOTE_OPTION)
        || Quoting.of(input).forDelimiter('\t').style() != Quoting.Style.BACKSLASH) {
      return origin;
    }
    Input escaped = input.withOption(Formats.QUOTE_OPTION, "none");
    CsvHead head = DelimitedSource.headOf(origin, origin.dataFiles().get(0));
    if (head.lineStarts().isEmpty() || isTable(head, input) || !isTable(head, escaped)) {
      return origin;
    }
    origin
        .run()
        .note(
            "Read %s with --option quote=none, since backslashes escape its tabs or line breaks."
                .formatted(input.location()));
    return origin.withInput(escaped);
  }

  private static boolean isTable(CsvHead head, Input input) {
    var dialect = new CsvDialect('\t', Quoting.of(input), head.hasCrLf());
    var records = new CsvRecords(head.bytes(), head.lineStarts().get(0), dialect);
    List<Integer> widths = new ArrayList<>();
    while (CsvSniffer.advance(records)) {
      if (!records.isBlank()) {
        widths.add(records.flaw() == null ? records.cellCount() : -1 - widths.size());
      }
    }
    // The head may end inside a record.
    return widths.stream().limit(widths.size() - (head.isWhole() ? 0 : 1)).distinct().count() <= 1;
  }
}
