package io.overlap.job;

import io.overlap.bitmap.BitmapPlan;
import io.overlap.bitmap.BitmapStages;
import io.overlap.buckets.BucketPlan;
import io.overlap.input.Source;
import io.overlap.kernel.Selection;
import io.overlap.output.Result;

/** The exact answer for integer keys, by bit arrays where they are dense. */
final class BitmapMethod implements Method {
  // Packed, a dense value takes a byte or two where its line took ten.
  private static final int BEST_PACKING = 8;

  static boolean suits(Job job) {
    return job.sources().stream().allMatch(Source::hasIntegerKeys);
  }

  @Override
  public String name() {
    return "bitmap";
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  public Result answer(Job job, Selection selection) {
    var stages = new BitmapStages(job.run(), plan(job, selection), selection);
    job.whenComputed(() -> job.report().buckets = stages.figures());
    return stages.select(job.scans());
  }

  @Override
  public Forecast forecast(Job job, Selection selection) {
    long bytes = Forecast.keyBytes(job);
    return new Forecast(
        plan(job, selection).buckets(),
        "none: values are packed instead",
        0,
        bytes / BEST_PACKING,
        bytes);
  }

  private static BitmapPlan plan(Job job, Selection selection) {
    BucketPlan asText = job.plan(Forecast.keyBytes(job));
    BitmapPlan plan = BitmapPlan.asText(asText.buckets(), asText.memoryBytes());
    return job.options().buckets().isEmpty()
        ? plan.fittedTo(job.run(), job.scans(), selection)
        : plan;
  }
}
