package io.overlap.job;

import io.overlap.buckets.BucketPlan;
import io.overlap.input.Listing;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.kernel.Selection;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Plan.PlannedInput;
import io.overlap.model.Report.InputFigures;
import io.overlap.spark.Failures;
import java.util.stream.LongStream;

/** Opens a job's inputs and says what it would do. It writes nothing, not even a report. */
public final class Planner {
  private Planner() {}

  public static Plan explain(Request request, Selection selection, Output output) {
    try (var job = new Job(KeyInheritance.applyTo(request), new ReportDraft(request.operation()))) {
      job.open(new Listing(job.run().storage()));
      return plan(job, selection, output);
    } catch (Exception failure) {
      throw Failures.explain(failure, request.inputs());
    }
  }

  private static Plan plan(Job job, Selection selection, Output output) {
    Method method = Method.choose(job);
    Forecast forecast = method.forecast(job, selection);
    long shuffleBytes = forecast.mostShuffleBytes();
    long memoryBytes = job.plan(shuffleBytes).memoryBytes();
    int cores = job.run().capacity().cores();
    long splitBytes = BucketPlan.scratchBytes(shuffleBytes, forecast.buckets(), memoryBytes, cores);
    return new Plan(
        job.request().operation(),
        method.name(),
        method.isExact(),
        job.scans().stream().map(Planner::input).toList(),
        forecast.buckets(),
        forecast.prefilter(),
        forecast.leastShuffleBytes(),
        shuffleBytes,
        shuffleBytes + splitBytes + localCopies(output) * mostResultBytes(job, selection),
        cores,
        memoryBytes,
        forecast.filterBytes());
  }

  private static PlannedInput input(Scan scan) {
    InputFigures found = InputFindings.figures(scan);
    Source source = scan.source();
    return new PlannedInput(
        found.name(), source.format(), found.files(), found.bytes(), source.estimatedBytes());
  }

  /** A sort keeps the result and shuffles it. One file or stream waits until all is computed. */
  private static int localCopies(Output output) {
    return (output.isSorted() ? 2 : 0)
        + (output.stream().isPresent() || output.isOneFile() ? 1 : 0);
  }

  private static long mostResultBytes(Job job, Selection selection) {
    LongStream sizes = job.sources().stream().mapToLong(Source::estimatedBytes);
    return switch (selection.kind()) {
      case INTERSECT -> sizes.min().orElseThrow();
      case SUBTRACT -> sizes.findFirst().orElseThrow();
      default -> sizes.sum();
    };
  }
}
