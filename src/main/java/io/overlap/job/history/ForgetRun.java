package io.overlap.job.history;

import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.job.lifecycle.Destination;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.output.publish.Publication;
import io.overlap.report.Json;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** One run of {@code forget}, against the history as it was when the run began. */
final class ForgetRun {
  private final History history;
  private final SortedMap<String, BatchRecord> records;
  private final HistoryKey key;

  ForgetRun(History history) throws IOException {
    this.history = history;
    // A first run of unseen that was killed leaves keys, and no batch.
    if (history.batches().isEmpty()
        && Publication.partitionsInWork(history.storage(), history.folder(), History.COLUMN)
            .isEmpty()) {
      throw new UsageException(
          "There is no history at %s, so nothing was forgotten. Give --history the folder that unseen writes to."
              .formatted(history.name()));
    }
    if (!history.foreign().isEmpty()) {
      throw new UsageException(
          "The history holds %s, which unseen did not write, and which may hold a copy of the keys. Delete it, or move it out of the history."
              .formatted(Printable.escaped(Storage.display(history.foreign().get(0)))));
    }
    history.batches().values().forEach(ForgetRun::checkHasNoLink);
    records = history.readRecords();
    key = new HistoryKey(records.values());
  }

  Request inherit(Request request) {
    return key.inherit(request);
  }

  ExecutionPlan<RowMarks.Marked> explain(Job job) {
    return removalFor(job).plan();
  }

  Work plan(Job job) {
    KeyRemoval removal = removalFor(job);
    ExecutionPlan<RowMarks.Marked> plan = removal.plan();
    return Work.of(
        plan,
        () -> {
          Outcome<RowMarks.Marked> outcome = plan.execute();
          KeyRemoval.Found found = removal.count(outcome.result());
          SortedMap<String, BatchRecord> changed = new TreeMap<>();
          found
              .byBatch()
              .forEach(
                  (name, count) ->
                      changed.put(name, Objects.requireNonNull(records.get(name)).without(count)));
          if (changed.isEmpty() && InputFindings.keyedRows(job.scans().get(0)) > 0) {
            job.run()
                .warn(
                    "The history holds none of the keys. If it should, check that they are spelled as in the inputs of unseen.");
          }
          job.add(destination(job, new Erasure(history, job.run(), changed), found));
          long removed = found.byBatch().values().stream().mapToLong(Long::longValue).sum();
          return new Findings(Findings.keys(removed), outcome.figures().get());
        });
  }

  private static void checkHasNoLink(History.Batch batch) {
    for (FileStatus entry :
        Stream.concat(Stream.of(batch.folder()), batch.parts().stream()).toList()) {
      Path path = entry.getPath();
      if (Storage.isLocal(path) && Files.isSymbolicLink(Storage.localFile(path).toPath())) {
        throw new UsageException(
            "%s is a link, and forget removes no copy outside the history. Move what it leads to into its place."
                .formatted(Storage.display(path)));
      }
    }
  }

  /**
   * A destination that changes the history only when it is published, after the guards have passed.
   */
  private Destination destination(Job job, Erasure erasure, KeyRemoval.Found found) {
    return new Destination() {
      private String report = "";

      @Override
      public void complete(Report finished) {
        report = Json.of(finished);
      }

      @Override
      public void publish() throws IOException {
        erasure.apply(found::writeRest, report);
        job.run()
            .note(
                String.format(
                    Locale.ROOT,
                    "Batches changed: %,d of %,d.",
                    erasure.changed().size(),
                    records.size()));
      }
    };
  }

  private KeyRemoval removalFor(Job job) {
    return new KeyRemoval(job, history, records, key.formFor(job, this::otherKey));
  }

  // Quoted text is redacted later. The input's column names stay quoted, since a header may really
  // be a key. The history's lose their quotes, so that they are shown.
  private UsageException otherKey(String recorded, String own) {
    return new UsageException(
        "The history %s holds keys of another form, so nothing was forgotten. It has %s, and this run %s. Read the key in the same way."
            .formatted(history.name(), recorded.replace("\"", ""), own));
  }
}
