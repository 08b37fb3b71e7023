package io.overlap.job.lifecycle;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.input.Scan;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.ReadCounts;
import io.overlap.model.Report.InputFigures;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.util.Optional;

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
        counts.badRecords);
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

  static void warn(Run run, Scan scan) {
    String name = scan.source().name();
    ReadCounts counts = scan.counts();
    if (keyedRows(scan) == 0) {
      run.warn(name + " is empty: it holds no key.");
    }
    if (counts.badRecords > 0) {
      run.warn("Skipped %s in %s.".formatted(counted(counts.badRecords, "bad record"), name));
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
}
