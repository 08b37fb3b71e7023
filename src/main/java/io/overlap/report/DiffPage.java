package io.overlap.report;

import static io.overlap.report.Numbers.count;

import io.overlap.model.DiffFigures;
import io.overlap.model.DiffFigures.Cell;
import io.overlap.model.DiffFigures.Column;
import io.overlap.model.DiffFigures.Sample;
import io.overlap.model.Report;
import io.overlap.model.internal.Printable;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The page of a diff. It holds values only if the report has samples. */
public final class DiffPage {
  private final Report report;
  private final DiffFigures diff;

  private DiffPage(Report report) {
    this.report = report;
    diff = Objects.requireNonNull(report.diff());
  }

  public static String of(Report report) throws IOException {
    var page = new DiffPage(report);
    long differing = report.count();
    return Page.of(
        differing == 0
            ? "The tables are equal"
            : "The tables differ in " + Printable.counted(differing, "row"),
        report,
        page.tables(),
        page.headline(),
        report.error() == null ? Html.NONE : Html.of("<p class=\"warning\">%s</p>", report.error()),
        Page.warnings(report),
        page.columns(),
        page.samples(),
        page.terms());
  }

  private Html tables() {
    return Html.of(
        "<ul class=\"tables\">%s</ul>\n",
        Html.join(
            IntStream.range(0, 2)
                .mapToObj(
                    i ->
                        Html.of(
                            "<li><b>%s</b> <span class=\"name\">%s</span>, %s</li>",
                            i == 0 ? "Old" : "New",
                            report.inputs().get(i).name(),
                            Printable.counted(report.inputs().get(i).rows(), "row")))));
  }

  private Html headline() {
    return Html.of(
        "<dl class=\"headline\">%s%s%s%s</dl>\n",
        Page.figure("Changed", count(diff.changed())),
        Page.figure("Added", count(diff.added())),
        Page.figure("Removed", count(diff.removed())),
        Page.figure("Unchanged", count(diff.unchanged())));
  }

  private Html columns() {
    List<Column> changed = Summary.changedColumns(diff);
    if (changed.isEmpty()) {
      return Html.NONE;
    }
    List<String> others =
        diff.columns().stream().filter(one -> one.changed() == 0).map(Column::name).toList();
    return Html.of(
        """
        <section id="columns"><h2>Changes by column</h2><div class="scroll"><table class="values">
        <thead><tr><th>Column</th><th class="number">Changed rows</th>\
        <th class="number">Of paired rows</th><th class="sizes"></th>%s</tr></thead>
        <tbody>%s</tbody></table></div>%s</section>
        """,
        diff.samples() == null ? Html.NONE : Html.of("<th>Key</th><th>Example</th>"),
        Html.join(changed.stream().map(one -> column(one, changed.get(0).changed()))),
        others.isEmpty()
            ? Html.NONE
            : Html.of("<p class=\"note\">No change in %s.</p>", String.join(", ", others)));
  }

  private Html column(Column column, long most) {
    Sample example = diff.samples() == null ? null : column.example();
    return Html.of(
        """
        <tr><th>%s</th><td class="number">%s</td><td class="number">%s</td>\
        <td class="sizes"><div class="bar" style="--linear:%.2f%%"></div></td>%s</tr>
        """,
        column.name(),
        count(column.changed()),
        Printable.tablePercent(column.changed(), diff.changed() + diff.unchanged()),
        100.0 * column.changed() / most,
        example == null
            ? Html.NONE
            : Html.of(
                "<td>%s</td>%s", value(example.key()), cell(example, example.cells().get(0))));
  }

  private Html samples() {
    if (diff.samples() == null) {
      return report.count() == 0
          ? Html.NONE
          : Html.of(
              "<p class=\"note\">This page holds no values. <code>--samples N</code> adds example rows.</p>");
    }
    return Html.join(
        Stream.of(
            samples("changed", "Changed rows", diff.changed()),
            samples("added", "Added rows", diff.added()),
            samples("removed", "Removed rows", diff.removed())));
  }

  private Html samples(String change, String heading, long total) {
    List<Sample> rows =
        Objects.requireNonNull(diff.samples()).stream()
            .filter(row -> row.change().equals(change))
            .toList();
    if (rows.isEmpty()) {
      return Html.NONE;
    }
    Set<Integer> changed =
        rows.stream()
            .flatMap(row -> row.cells().stream().filter(Cell::changed).map(Cell::column))
            .collect(Collectors.toSet());
    List<Integer> shown =
        rows.stream()
            .flatMap(row -> row.cells().stream().map(Cell::column))
            .distinct()
            .sorted(
                Comparator.<Integer, Boolean>comparing(i -> !changed.contains(i))
                    .thenComparing(i -> i))
            .toList();
    boolean hasKeys = rows.stream().anyMatch(row -> !row.key().isEmpty());
    return Html.of(
        """
        <section id="%s"><h2>%s</h2><p class="note">%s of %s%s.</p><div class="scroll">
        <table class="values"><thead><tr>%s%s</tr></thead><tbody>%s</tbody></table></div></section>
        """,
        change,
        heading,
        count(rows.size()),
        count(total),
        shown.size() == diff.columns().size()
            ? ""
            : ", in %s of %s columns".formatted(shown.size(), count(diff.columns().size())),
        hasKeys ? Html.of("<th>Key</th>") : Html.NONE,
        Html.join(shown.stream().map(i -> Html.of("<th>%s</th>", diff.columns().get(i).name()))),
        Html.join(rows.stream().map(row -> row(row, hasKeys, shown))));
  }

  private static Html row(Sample row, boolean hasKey, List<Integer> shown) {
    return Html.of(
        "<tr>%s%s</tr>\n",
        hasKey ? Html.of("<th><b>%s</b></th>", value(row.key())) : Html.NONE,
        Html.join(
            shown.stream()
                .map(
                    column ->
                        row.cells().stream()
                            .filter(cell -> cell.column() == column)
                            .findFirst()
                            .map(cell -> cell(row, cell))
                            .orElse(Html.of("<td><i>not shown</i></td>")))));
  }

  private static Html cell(Sample row, Cell cell) {
    return cell.changed()
        ? Html.of("<td><del>%s</del><ins>%s</ins></td>", value(cell.before()), value(cell.after()))
        : Html.of(
            "<td>%s</td>", value(row.change().equals("removed") ? cell.before() : cell.after()));
  }

  private static Html value(@Nullable String text) {
    if (text == null || text.isEmpty()) {
      return Html.of("<i>%s</i>", text == null ? "null" : "empty");
    }
    return Html.of("<span>%s</span>", text);
  }

  private Html terms() {
    return Html.of(
        "<section id=\"terms\"><h2>How the tables were compared</h2><ul>%s</ul></section>\n",
        Html.join(
            Stream.ofNullable(diff.terms())
                .flatMap(List::stream)
                .map(term -> Html.of("<li>%s</li>", term))));
  }
}
