package io.overlap.job.history;

import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.job.sets.Explanation;
import io.overlap.model.GuardException;
import io.overlap.model.Output;
import io.overlap.model.OverlapException;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.spark.Failures;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The job of {@code forget}: removes the keys of an input from every batch of a history. */
public record ForgetJob(Request request, String history) {
  public ForgetJob {
    request.checkIsExact();
    History.checkLocation(history);
    if (request.options().skipsExisting()) {
      throw new UsageException("forget always reads the history, so it cannot be skipped.");
    }
  }

  public Report run() {
    Storage storage = request.engine().driverStorage();
    var operation =
        new Lifecycle.Operation() {
          private @Nullable ForgetRun run;

          @Override
          public Request complete(Request given) throws IOException {
            run = new ForgetRun(History.recoverAndList(storage, storage.resolve(history)));
            return run.inherit(given);
          }

          @Override
          public Optional<String> history() {
            return Optional.of(history);
          }

          @Override
          public Work plan(Job job) {
            return Objects.requireNonNull(run).plan(job);
          }
        };
    try {
      return Lifecycle.run(request.reading(history), operation);
    } catch (OverlapException failure) {
      // Until the history has been accepted, nothing of the input has been read.
      boolean holdsNoKey = operation.run == null || failure instanceof GuardException;
      throw holdsNoKey ? failure : Redaction.of(failure);
    }
  }

  public Plan explain() {
    Storage storage = request.engine().driverStorage();
    ForgetRun run;
    try {
      run = new ForgetRun(History.list(storage, storage.resolve(history)));
    } catch (IOException failure) {
      throw Failures.explain(failure, request.inputs());
    }
    try {
      return Explanation.of(run.inherit(request), Output.countOnly(), run::explain, job -> 0);
    } catch (OverlapException failure) {
      throw Redaction.of(failure);
    }
  }
}
