package io.overlap.job.history;

import io.overlap.engine.Side;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.Sources;
import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.input.records.KeySource;
import io.overlap.input.records.ReadSettings;
import io.overlap.input.text.StoredLines;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;

/** The keys of some batches of a history, as a side. */
final class StoredKeys {
  private final String history;
  private final long expectedKeys;
  private final Scan scan;
  private final Side side;

  /**
   * {@code form} is the history's, and the batches' records say that they hold {@code
   * expectedKeys}.
   */
  StoredKeys(
      Job job, History history, List<History.Batch> batches, BatchRecord form, long expectedKeys) {
    this.history = history.name();
    this.expectedKeys = expectedKeys;
    List<FileStatus> parts = batches.stream().flatMap(batch -> batch.parts().stream()).toList();
    Input input =
        form.format().equals(Formats.TEXT) || parts.isEmpty()
            ? Input.attached(
                history.name(), (Function<Run, KeySource>) run -> new StoredLines(run, parts))
            : Input.attached(
                    history.name(),
                    new InputFiles(batches.stream().map(History.Batch::folder).toList(), parts))
                .withFormat(form.format());
    scan = job.scanBeside(open(job, input));
    side = job.sideOf(scan);
  }

  /** Opens an input that stands for batches of a history. */
  static Source open(Job job, Input stored) {
    // An earlier run may have allowed longer keys than this one does.
    var settings = new ReadSettings(Integer.MAX_VALUE, Integer.MAX_VALUE, false);
    return Sources.open(job.run(), new Listing(job.run().storage()), List.of(stored), settings)
        .get(0);
  }

  Side side() {
    return side;
  }

  /** Once they were read, throws unless they were the keys that had been published. */
  void checkComplete() {
    Scan.checkUnchanged(List.of(scan));
    checkCount(history, expectedKeys, scan.counts().rows);
  }

  static void checkCount(String history, long expectedKeys, long rows) {
    if (rows != expectedKeys) {
      throw new UsageException(
          "The history %s is damaged: batches that were published with %s now hold %s. Restore their files."
              .formatted(
                  history, Printable.counted(expectedKeys, "key"), Printable.counted(rows, "key")));
    }
  }
}
