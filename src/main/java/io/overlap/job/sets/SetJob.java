package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.output.format.ResultRows;
import java.io.IOException;

/** The job of {@code intersect}, {@code subtract}, {@code union} and {@code occurs}. */
public final class SetJob {
  private SetJob() {}

  /** Computes a result into a destination, and returns its size. */
  private interface Staging {
    long stage(Result result) throws IOException;
  }

  public static Report write(Request request, Selection selection, Output output) {
    return Lifecycle.run(
        request.writing(output),
        job -> {
          var destination = OutputDestination.claim(job, output);
          destination.checkHolds(job.key());
          return plan(
              job,
              selection,
              OutputDestination.sorts(output),
              result -> destination.stageKeys(result, job.key()));
        });
  }

  public static Report write(Request request, Selection selection, DatasetDestination dataset) {
    return Lifecycle.run(
        request,
        job -> {
          job.add(dataset);
          return plan(
              job,
              selection,
              false,
              result ->
                  dataset.stage(
                      job.run(), result.keys(), keys -> ResultRows.ofKeys(keys, job.key())));
        });
  }

  private static Work plan(Job job, Selection selection, boolean isSorted, Staging staging) {
    var question = new Question(job, selection);
    ExecutionPlan<Result> plan = question.planKeys(isSorted);
    return Work.of(
        plan,
        () -> {
          Outcome<Result> outcome = plan.execute();
          long count =
              job.run().step("Computing the result", () -> staging.stage(outcome.result()));
          Figures figures = question.conclude(plan, outcome);
          SpellingHints.warn(job, selection, count);
          return new Findings(Findings.keys(count), figures);
        });
  }
}
