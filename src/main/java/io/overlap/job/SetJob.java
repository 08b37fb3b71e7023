package io.overlap.job;

import io.overlap.kernel.Selection;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.Report.ResultFigures;
import io.overlap.output.Result;

/** The job of {@code intersect}, {@code subtract}, {@code union} and {@code occurs}. */
public final class SetJob {
  private SetJob() {}

  public static Report writeKeys(Request request, Selection selection, Output output) {
    return Pipeline.run(
        request.writing(output),
        job -> {
          var destination = new Destination(job, output);
          destination.checkHolds(job.key());
          Result result = Method.choose(job).answer(job, selection);
          long count = destination.stageKeys(result, job.key());
          job.report().result = ResultFigures.ofKeys(count);
          SpellingHints.warn(job, selection, count);
        });
  }
}
