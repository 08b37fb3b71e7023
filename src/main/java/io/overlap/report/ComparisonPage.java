package io.overlap.report;

import static io.overlap.report.Numbers.count;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Comparison;
import io.overlap.model.Report;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;

/** A comparison as one HTML page that loads nothing and runs no script. */
public final class ComparisonPage {
  /** What every page begins with, so that a later run can recognize one. */
  public static final String START =
      """
      <!DOCTYPE html>
      <html lang="en"><head><meta charset="utf-8"><meta name="generator" content="Overlap">\
      """;

  private static final String STYLE = "io/overlap/report/comparison.css";

  private final Report report;
  private final Comparison comparison;

  private ComparisonPage(Report report, Comparison comparison) {
    this.report = report;
    this.comparison = comparison;
  }

  public static String of(Report report, Comparison comparison) throws IOException {
    return new ComparisonPage(report, comparison).page().toString();
  }

  private Html page() throws IOException {
    String style = IOUtils.resourceToString(STYLE, UTF_8, ComparisonPage.class.getClassLoader());
    boolean hasKeys = !comparison.regions().isEmpty();
    boolean isPair = comparison.sets().size() == 2;
    String title =
        isPair
            ? Labels.name(comparison, 0) + " and " + Labels.name(comparison, 1)
            : comparison.sets().size() + " inputs compared";
    return Html.of(
        """
        %s
        <meta http-equiv="Content-Security-Policy" \
        content="default-src 'none'; style-src 'unsafe-inline'">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>%s</title><style>%s</style></head>
        <body><h1>%s</h1>%s%s%s%s%s%s%s</body></html>
        """,
        Html.of(START),
        title,
        Html.of(style.replace("%", "%%")),
        title,
        headline(),
        warnings(),
        hasKeys && isPair ? VennDiagram.of(comparison) : Html.NONE,
        inputs(),
        hasKeys ? new UpSetPlot(comparison).html() : Html.NONE,
        new PairMatrix(comparison).html(),
        run());
  }

  private Html headline() {
    return Html.of(
        "<dl class=\"headline\">%s%s%s</dl>\n",
        figure("Distinct keys in all", count(comparison.unionCount())),
        figure("In every input", count(comparison.intersectionCount())),
        figure("Absent from some input", count(comparison.differenceCount())));
  }

  // The report's notes are omitted: one can quote an input's first line, which may be a key.
  private Html warnings() {
    return Html.join(
        report.warnings().stream().map(text -> Html.of("<p class=\"warning\">%s</p>\n", text)));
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

  private Html run() {
    return Html.of(
        "<section id=\"run\"><h2>Run</h2><dl>%s%s%s%s%s</dl></section>\n",
        figure("Method", report.method() + ", exact"),
        figure("Files", count(report.inputs().stream().mapToLong(input -> input.files()).sum())),
        figure(
            "Size on disk",
            Sizes.format(report.inputs().stream().mapToLong(input -> input.bytes()).sum())),
        figure("Shuffled", Sizes.format(report.shuffleBytes())),
        figure("Time", Html.of("%,.1f s", report.seconds())));
  }

  private static Html figure(String label, Object value) {
    return Html.of("<div><dt>%s</dt><dd>%s</dd></div>", label, value);
  }
}
