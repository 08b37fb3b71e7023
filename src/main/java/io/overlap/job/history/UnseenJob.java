package io.overlap.job.history;

import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.job.sets.DatasetDestination;
import io.overlap.job.sets.Explanation;
import io.overlap.job.sets.OutputDestination;
import io.overlap.job.sets.ResultDestination;
import io.overlap.job.sets.ResultJob;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.output.publish.JobPaths;
import io.overlap.spark.Failures;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The job of {@code unseen}: the keys of an input that no other batch of a history holds, which
 * become a batch too.
 */
public record UnseenJob(Request request, String history, String batch) implements ResultJob {
  public UnseenJob {
    request.checkIsExact();
    History.checkLocation(history);
    History.checkName(batch);
  }

  @Override
  public Report write(Output output) {
    return run(
        request.writing(output),
        output.overwrites(),
        job -> () -> OutputDestination.claim(job, output));
  }

  @Override
  public Report write(DatasetDestination dataset) {
    return run(request, dataset.overwrites(), job -> () -> dataset.claim(job));
  }

  @Override
  public Plan explain(Output output) {
    Storage storage = request.engine().driverStorage();
    try {
      var run = new UnseenRun(History.list(storage, storage.resolve(history)), batch);
      return Explanation.of(
          run.inherit(request).writing(history, Owner.HISTORY),
          output,
          run::explain,
          job -> job.sources().get(0).estimatedBytes());
    } catch (IOException failure) {
      throw Failures.explain(failure, request.inputs());
    }
  }

  private Report run(
      Request writing, boolean overwrites, Function<Job, Run.Step<ResultDestination>> claim) {
    Storage storage = request.engine().driverStorage();
    Path folder = storage.resolve(history);
    var places = new JobPaths();
    places.writes("history", folder);
    writing.written().forEach(output -> places.writes("output", storage.resolve(output)));
    writing
        .options()
        .reportFile()
        .ifPresent(report -> places.writes("report", storage.resolve(report)));
    return Lifecycle.run(
        writing.writing(Storage.display(History.folderOf(folder, batch)), Owner.HISTORY),
        new Lifecycle.Operation() {
          private @Nullable UnseenRun run;

          @Override
          public Request complete(Request given) throws IOException {
            run = new UnseenRun(History.recoverAndList(storage, folder), batch);
            return run.inherit(given);
          }

          @Override
          public Optional<String> history() {
            return Optional.of(history);
          }

          @Override
          public Work plan(Job job) throws IOException {
            return Objects.requireNonNull(run).plan(job, overwrites, claim.apply(job));
          }
        });
  }
}
