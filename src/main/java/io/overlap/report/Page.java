package io.overlap.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Report;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** What all HTML pages share. A page is one file that loads nothing and runs no script. */
public final class Page {
  /** What every page begins with, so that a later run can recognize one. */
  public static final String START =
      """
      <!DOCTYPE html>
      <html lang="en"><head><meta charset="utf-8"><meta name="generator" content="Overlap">\
      """;

  private static final String STYLE = "io/overlap/report/page.css";

  private Page() {}

  /** The {@code sections}, and then the figures of the run. */
  static String of(String title, Report report, Html... sections) throws IOException {
    String style = IOUtils.resourceToString(STYLE, UTF_8, Page.class.getClassLoader());
    return Html.of(
            """
            %s
            <meta http-equiv="Content-Security-Policy" \
            content="default-src 'none'; style-src 'unsafe-inline'">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%s</title><style>%s</style></head>
            <body><h1>%s</h1>%s%s</body></html>
            """,
            Html.of(START),
            title,
            Html.of(style.replace("%", "%%")),
            title,
            Html.join(Stream.of(sections)),
            run(report))
        .toString();
  }

  // The report's notes are omitted: one can quote an input's first line, which may be a key.
  static Html warnings(Report report) {
    return Html.join(
        report.warnings().stream().map(text -> Html.of("<p class=\"warning\">%s</p>\n", text)));
  }

  static Html figure(String label, Object value) {
    return Html.of("<div><dt>%s</dt><dd>%s</dd></div>", label, value);
  }

  private static Html run(Report report) {
    return Html.of(
        "<section id=\"run\"><h2>Run</h2><dl>%s%s%s%s%s</dl></section>\n",
        figure(
            "Method",
            report.method() + (Boolean.FALSE.equals(report.exact()) ? ", approximate" : ", exact")),
        figure(
            "Files",
            Numbers.count(report.inputs().stream().mapToLong(input -> input.files()).sum())),
        figure(
            "Size on disk",
            Sizes.format(report.inputs().stream().mapToLong(input -> input.bytes()).sum())),
        figure("Shuffled", Sizes.format(report.shuffleBytes())),
        figure("Time", Html.of("%,.1f s", report.seconds())));
  }
}
