package io.overlap.job.lifecycle;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.ReadCounts;
import io.overlap.model.Report.InputFigures;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What reading an input showed. */
public final class InputFindings {
  private InputFindings() {}

  public static InputFigures figures(Scan scan) {
    Optional<InputFiles> files = scan.source().files();
    ReadCounts counts = scan.counts();
    return new InputFigures(
        Printable.withoutCredentials(scan.source().name()),
        files.map(found -> found.files().size()).orElse(0),
        files.map(InputFiles::bytes).orElse(0L),
        counts.rows,
        counts.missingKeys,
        counts.badRecords,
        counts.droppedLines());
  }

  /** The rows that held a key. */
  public static long keyedRows(InputFigures input) {
    return input.rows() - input.missingKeys() - input.badRecords();
  }

  public static long keyedRows(Scan scan) {
    return keyedRows(figures(scan));
  }

  /** The rows with a missing key that {@code --rows} can write, which some blank lines are not. */
  public static long keylessRows(Scan scan) {
    ReadCounts counts = scan.counts();
    return counts.missingKeys - counts.blankLines;
  }

  /** For a job on whole rows, in which CSV's rows of only nulls were taken for blank lines. */
  public static void warnOfBlankRows(Run run, Scan scan) {
    Source source = scan.source();
    long blanks = scan.counts().blankLines;
    if (blanks > 0 && source.columns().delimiter().isPresent()) {
      run.warn(
          "Left out %s of %s. If each is a row whose one column is null, add --null ''."
              .formatted(counted(blanks, "blank line"), source.name()));
    }
  }

  static void warn(Run run, Scan scan) {
    String name = scan.source().name();
    ReadCounts counts = scan.counts();
    if (keyedRows(scan) == 0) {
      run.warn(name + (keylessRows(scan) == 0 ? " is empty: it holds no key." : " holds no key."));
    }
    if (counts.badRecords > 0) {
      run.warn("Skipped %s in %s.".formatted(counted(counts.badRecords, "bad record"), name));
    }
    if (counts.droppedLines() > 0) {
      run.note(droppedLines(name, counts));
    }
    if (counts.paddedKeys > 0) {
      run.warn(
          "%s has %s with a blank at either end. Blanks count, unless you add --normalize trim."
              .formatted(name, counted(counts.paddedKeys, "key")));
    }
    if (counts.zeroBytes > 0) {
      run.warn(
          "%s holds %s. If it is UTF-16, say so with --encoding UTF-16LE or UTF-16BE."
              .formatted(name, counted(counts.zeroBytes, "zero byte")));
    }
  }

  private static String droppedLines(String name, ReadCounts counts) {
    String kinds =
        Stream.of(
                Map.entry(counts.droppedTitles, "title line"),
                Map.entry(counts.droppedBlanks, "blank line"),
                Map.entry(counts.droppedHeaders, "repeated header"))
            .filter(kind -> kind.getKey() > 0)
            .map(kind -> counted(kind.getKey(), kind.getValue()))
            .collect(Collectors.joining(" and "));
    return "Dropped %s in %s.%s"
        .formatted(
            kinds,
            name,
            counts.droppedHeaders > 0
                ? " To keep every line under the first header, add --no-header --skip-lines 1."
                : "");
  }
}
