package io.overlap.job.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.job.sets.OutputDestination;
import io.overlap.job.sets.ResultDestination;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.output.format.TextLines;
import io.overlap.output.publish.Publication;
import io.overlap.report.Json;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;

/** One run of {@code unseen}, against the history as it was when the run began. */
final class UnseenRun {
  private final History history;
  private final String batch;
  private final SortedMap<String, BatchRecord> records;

  UnseenRun(History history, String batch) throws IOException {
    this.history = history;
    this.batch = batch;
    records = history.readRecords();
    for (String other : records.keySet()) {
      if (other.equalsIgnoreCase(batch) && !other.equals(batch)) {
        throw new UsageException(
            "%s has the batch %s, and some file systems take %s for the same name. Choose another."
                .formatted(history.name(), other, batch));
      }
    }
  }

  /** The request with the form of the history's key, wherever it has none of its own. */
  Request inherit(Request request) {
    return new HistoryKey(records.values()).inherit(request);
  }

  ExecutionPlan<Result> explain(Job job) {
    return subtract(job, stored(job, formFor(job), name -> !name.equals(batch)));
  }

  /** The batch is claimed before the result's destination, and so is published first. */
  Work plan(Job job, boolean overwrites, Run.Step<ResultDestination> claim) throws IOException {
    BatchRecord form = formFor(job);
    boolean isRepeat = records.containsKey(batch) && !overwrites;
    OutputDestination toBatch = isRepeat ? null : claimBatch(job, form, overwrites);
    ResultDestination destination = claim.run();
    destination.checkHolds(job.key());
    StoredKeys seen = stored(job, form, name -> !name.equals(batch));
    ExecutionPlan<Result> plan = subtract(job, seen);
    return Work.of(
        plan,
        () -> {
          Outcome<Result> outcome = plan.execute();
          long count =
              job.run()
                  .step(
                      "Finding the unseen keys",
                      () ->
                          toBatch == null
                              ? repeat(job, form, outcome.result())
                              : stage(
                                  toBatch,
                                  form,
                                  LoneKey.of(job),
                                  storable(job, form, outcome.result())));
          seen.checkComplete();
          if (!destination.onlyCounts()) {
            job.run()
                .step(
                    "Writing the result", () -> destination.stageKeys(outcome.result(), job.key()));
          }
          job.run()
              .note(
                  "The history's other batches hold %s."
                      .formatted(Printable.counted(keysOf(name -> !name.equals(batch)), "key")));
          return new Findings(Findings.keys(count), outcome.figures().get());
        });
  }

  // Bitmaps would shuffle all of the history's values, and a prefilter spares most.
  private static ExecutionPlan<Result> subtract(Job job, StoredKeys seen) {
    return job.planner()
        .keysAsBytes(Selection.subtract(), List.of(job.sides().get(0), seen.side()));
  }

  private BatchRecord formFor(Job job) {
    return new HistoryKey(records.values()).formFor(job, this::otherKey);
  }

  private UsageException otherKey(String recorded, String own) {
    return new UsageException(
        "The history %s holds keys of another form, which cannot be compared. It has %s, and this run %s. Read the key in the same way, or start a new history."
            .formatted(history.name(), recorded, own));
  }

  private OutputDestination claimBatch(Job job, BatchRecord form, boolean overwrites)
      throws IOException {
    Output output =
        Output.to(Storage.display(History.folderOf(history.folder(), batch)) + "/")
            .withFormatName(form.format());
    OutputDestination destination =
        OutputDestination.claim(job, overwrites ? output.withOverwrite() : output);
    destination.publication().require(() -> history.checkUnchanged(batch));
    return destination;
  }

  private Result storable(Job job, BatchRecord form, Result unseen) {
    if (!form.format().equals(Formats.TEXT) || BatchRecord.hasLinesForKeys(job)) {
      return unseen;
    }
    String wayOut =
        "The history %s began with text, and keeps a key a line. Leave such keys out with --where, or start a new history."
            .formatted(history.name());
    return () -> TextLines.checked(unseen.keys(), wayOut);
  }

  private static long stage(OutputDestination toBatch, BatchRecord form, LoneKey key, Result unseen)
      throws IOException {
    long count = toBatch.stageKeys(unseen, form.storedKey());
    Publication place = toBatch.publication();
    try (OutputStream out =
        place.fileSystem().create(new Path(place.staged(), BatchRecord.FILE_NAME), false)) {
      out.write(Json.of(form.with(key, count)).getBytes(UTF_8));
    }
    return count;
  }

  /** Leaves the batch as it is, if it holds just these keys. */
  private long repeat(Job job, BatchRecord form, Result unseen) throws IOException {
    StoredKeys published = stored(job, form, batch::equals);
    Side found = new Side(published.side().estimatedBytes(), Side.Rereading.COSTLY, unseen::keys);
    long differing =
        job.planner()
            .keysAsBytes(Selection.difference(), List.of(found, published.side()))
            .execute()
            .result()
            .count();
    published.checkComplete();
    if (differing > 0) {
      history.checkUnchanged();
      throw new UsageException(
          "%s already has the batch %s, and this input would give it other keys: %s more or fewer. Choose another --batch, or replace it with --overwrite, which also brings back any key of this input that forget has removed."
              .formatted(history.name(), batch, Printable.counted(differing, "key")));
    }
    job.run().note("The batch %s already holds these keys, and is left as it is.".formatted(batch));
    return keysOf(batch::equals);
  }

  private StoredKeys stored(Job job, BatchRecord form, Predicate<String> isWanted) {
    List<History.Batch> batches =
        history.batches().entrySet().stream()
            .filter(one -> isWanted.test(one.getKey()))
            .map(Map.Entry::getValue)
            .toList();
    return new StoredKeys(job, history, batches, form, keysOf(isWanted));
  }

  private long keysOf(Predicate<String> isWanted) {
    return records.entrySet().stream()
        .filter(one -> isWanted.test(one.getKey()))
        .mapToLong(one -> one.getValue().keys())
        .sum();
  }
}
