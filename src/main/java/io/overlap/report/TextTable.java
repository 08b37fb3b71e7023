package io.overlap.report;

import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.List;

/**
 * Right-aligned figures, then a label. Users' text appears only in the label, where its length and
 * character widths cannot misalign the columns. Control characters are escaped.
 */
final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  TextTable(String... headings) {
    widths = new int[headings.length - 1];
    add(headings);
  }

  void add(String... cells) {
    for (int column = 0; column < widths.length; column++) {
      widths[column] = Math.max(widths[column], cells[column].length());
    }
    rows.add(List.of(cells));
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    for (List<String> row : rows) {
      for (int column = 0; column < widths.length; column++) {
        String cell = row.get(column);
        text.append(" ".repeat(widths[column] - cell.length())).append(cell).append("  ");
      }
      text.append(Printable.escaped(row.get(widths.length))).append('\n');
    }
    return text.toString();
  }
}
