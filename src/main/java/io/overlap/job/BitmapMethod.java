package io.overlap.job;

import io.overlap.bitmap.BitmapPlan;
import io.overlap.bitmap.BitmapStages;
import io.overlap.buckets.BucketPlan;
import io.overlap.input.Source;
import io.overlap.kernel.Selection;
import io.overlap.output.Result;

/** The exact answer for integer keys, by bit arrays where they are dense. */
final class BitmapMethod implements Method {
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
    BucketPlan asText = job.plan(job.sources().stream().mapToLong(Source::estimatedBytes).sum());
    BitmapPlan plan = BitmapPlan.asText(asText.buckets(), asText.memoryBytes());
    if (job.options().buckets().isEmpty()) {
      plan = plan.fittedTo(job.run(), job.scans(), selection);
    }
    var stages = new BitmapStages(job.run(), plan, selection);
    job.whenComputed(() -> job.report().buckets = stages.figures());
    return stages.select(job.scans());
  }
}
