package io.overlap.job.sets;

import io.overlap.engine.rows.RowSide;
import io.overlap.input.Scan;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.internal.Printable;
import java.util.Optional;
import java.util.function.Supplier;

/** What every {@link RowsJob} does with one input. */
final class InputRows {
  private InputRows() {}

  /** The {@code rows} as the engine takes them. They come with their keys if {@code needsKeys}. */
  static RowSide side(Job job, Scan scan, Supplier<Rows> rows, boolean needsKeys) {
    return new RowSide(
        job.sideOf(scan),
        () -> scan.keyOfEachRow(rows.get()),
        () -> scan.rows(rows.get()),
        () -> needsKeys ? Optional.empty() : scan.linesWithoutKeys(rows.get()));
  }

  static void warnOfKeptMissingKeys(Job job, Scan scan) {
    InputFindings.warnOfBlankRows(job.run(), scan);
    long missing = InputFindings.keylessRows(scan);
    if (missing > 0) {
      job.run()
          .warn(
              "Kept %s of %s whose key is missing, as a missing key matches nothing."
                  .formatted(Printable.counted(missing, "row"), scan.source().name()));
    }
  }
}
