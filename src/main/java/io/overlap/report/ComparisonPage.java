package io.overlap.report;

import static io.overlap.report.Numbers.count;
import static io.overlap.report.Page.figure;

import io.overlap.model.Comparison;
import io.overlap.model.Report;
import java.io.IOException;
import java.util.stream.IntStream;

/** The page of a comparison. */
public final class ComparisonPage {
  private final Report report;
  private final Comparison comparison;

  private ComparisonPage(Report report, Comparison comparison) {
    this.report = report;
    this.comparison = comparison;
  }

  public static String of(Report report) throws IOException {
    return new ComparisonPage(report, report.comparison()).page();
  }

  private String page() throws IOException {
    boolean hasKeys = !comparison.regions().isEmpty();
    boolean isPair = comparison.sets().size() == 2;
    String title =
        isPair
            ? Labels.name(comparison, 0) + " and " + Labels.name(comparison, 1)
            : comparison.sets().size() + " inputs compared";
    return Page.of(
        title,
        report,
        headline(),
        Page.warnings(report),
        hasKeys && isPair ? VennDiagram.of(comparison) : Html.NONE,
        inputs(),
        hasKeys ? new UpSetPlot(comparison).html() : Html.NONE,
        new PairMatrix(comparison).html());
  }

  private Html headline() {
    return Html.of(
        "<dl class=\"headline\">%s%s%s</dl>\n",
        figure("Distinct keys in all", count(comparison.unionCount())),
        figure("In every input", count(comparison.intersectionCount())),
        figure("Absent from some input", count(comparison.differenceCount())));
  }

  private Html inputs() {
    long largest =
        comparison.sets().stream().mapToLong(Comparison.SetFigures::distinctKeys).max().orElse(0);
    return Html.of(
        """
        <section id="inputs"><h2>Inputs</h2><div class="scroll"><table>
        <thead><tr><th class="input">Input</th><th>Rows</th><th>Missing keys</th>\
        <th>Bad records</th><th>Duplicates</th><th>Distinct keys</th><th class="sizes"></th></tr>
        </thead><tbody>%s</tbody></table></div></section>
        """,
        Html.join(IntStream.range(0, comparison.sets().size()).mapToObj(i -> input(i, largest))));
  }

  private Html input(int input, long largest) {
    Report.InputFigures read = report.inputs().get(input);
    Comparison.SetFigures set = comparison.sets().get(input);
    return Html.of(
        """
        <tr><th class="input" title="%s">%s</th><td>%s</td><td>%s</td><td>%s</td><td>%s</td>\
        <td><strong>%s</strong></td><td class="sizes">%s</td></tr>
        """,
        read.name(),
        Labels.full(comparison, input),
        count(read.rows()),
        count(read.missingKeys()),
        count(read.badRecords()),
        count(set.duplicates()),
        count(set.distinctKeys()),
        set.distinctKeys() == 0
            ? Html.NONE
            : Html.of(
                "<div class=\"bar %s\" style=\"--linear:%.2f%%\"></div>",
                Labels.colour(input), 100.0 * set.distinctKeys() / largest));
  }
}
