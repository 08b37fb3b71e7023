package io.overlap.report;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.kernel.keys.Normalizer;
import io.overlap.model.DiffFigures;
import io.overlap.model.Report;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The few lines that tell a person how a job went. */
public final class Summary {
  private static final int MAX_COLUMNS_SHOWN = 10;

  private Summary() {}

  /** Warnings, notes, then one line of figures; safe to print on a terminal. */
  public static List<String> lines(Report report) {
    List<String> lines = new ArrayList<>(warnings(report.warnings()));
    lines.addAll(report.notes());
    Report.BucketFigures buckets = report.buckets();
    if (buckets != null && buckets.split() > 0) {
      lines.add(
          "%s outgrew %s and had to be split on disk, to depth %d."
              .formatted(
                  counted(buckets.split(), "bucket"),
                  Sizes.format(buckets.memoryBytes()),
                  buckets.maxDepth()));
    }
    lines.addAll(differences(report));
    lines.add(figures(report));
    return lines.stream().map(Printable::escaped).toList();
  }

  /** How the tables of a {@code diff} differ; no line for any other job. */
  public static List<String> differences(Report report) {
    DiffFigures diff = report.diff();
    if (diff == null) {
      return List.of();
    }
    String rows =
        String.format(
            Locale.ROOT,
            "Rows: %,d added, %,d removed, %,d changed, %,d unchanged.",
            diff.added(),
            diff.removed(),
            diff.changed(),
            diff.unchanged());
    List<DiffFigures.Column> changed = changedColumns(diff);
    if (changed.isEmpty()) {
      return List.of(rows);
    }
    List<String> lines = new ArrayList<>(List.of(rows));
    int shown = Math.min(MAX_COLUMNS_SHOWN, changed.size());
    lines.add(
        "Changed columns: %s%s."
            .formatted(
                changed.stream()
                    .limit(shown)
                    .map(one -> "%s (%s)".formatted(one.name(), Numbers.count(one.changed())))
                    .collect(Collectors.joining(", ")),
                shown < changed.size() ? " and %d more".formatted(changed.size() - shown) : ""));
    for (DiffFigures.Column column : changed) {
      DiffFigures.Sample example = column.example();
      if (example != null) {
        DiffFigures.Cell cell = example.cells().get(0);
        lines.add(
            "  %s: %s became %s at key %s"
                .formatted(
                    column.name(),
                    value(cell.before()),
                    value(cell.after()),
                    value(example.key())));
      }
    }
    return lines;
  }

  /** The most often changed first. */
  static List<DiffFigures.Column> changedColumns(DiffFigures diff) {
    return diff.columns().stream()
        .filter(column -> column.changed() > 0)
        .sorted(Comparator.comparingLong(DiffFigures.Column::changed).reversed())
        .toList();
  }

  /**
   * Quotes are only for text that would be unclear without them, as JSON's strings have their own.
   */
  private static String value(@Nullable String text) {
    if (text == null) {
      return "null";
    }
    String quoted = Printable.excerpt(text);
    boolean isClear =
        !text.isEmpty() && !text.equals("null") && text.equals(Normalizer.stripBlanks(text));
    return isClear ? quoted.substring(1, quoted.length() - 1) : quoted;
  }

  private static String size(Report.ResultFigures result) {
    return counted(result.count(), result.unit())
        + (result.rest() == null ? "" : ", and " + counted(result.rest(), "other row") + ",");
  }

  /** A line for each warning. */
  public static List<String> warnings(List<String> warnings) {
    return warnings.stream().map(warning -> "Warning: " + warning).toList();
  }

  private static String figures(Report report) {
    long rows = report.inputs().stream().mapToLong(Report.InputFigures::rows).sum();
    long missing = report.inputs().stream().mapToLong(Report.InputFigures::missingKeys).sum();
    Report.ResultFigures result = report.result();
    return String.format(
        Locale.ROOT,
        "%s: %s%s%s in %.1f s%s",
        report.operation(),
        (result == null ? "done" : size(result))
            + (report.regions() == null ? "" : " absent from some input,"),
        report.inputs().isEmpty() ? "" : " from " + counted(rows, "row"),
        missing == 0 ? "" : " (" + counted(missing, "missing key") + ")",
        report.seconds(),
        report.method() == null
            ? ""
            : " (%s, %s)"
                .formatted(
                    report.method(),
                    Boolean.TRUE.equals(report.exact()) ? "exact" : "approximate"));
  }
}
