package io.overlap.job;

import io.overlap.buckets.Buckets;
import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.output.Result;
import org.apache.spark.api.java.JavaRDD;

/** The exact answer for keys of any type, by hash-partitioned buckets. */
final class BucketMethod implements Method {
  @Override
  public String name() {
    return "buckets";
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  public Result answer(Job job, Selection selection) {
    long bytes = job.sources().stream().mapToLong(Source::estimatedBytes).sum();
    var buckets = new Buckets(job.run(), job.plan(bytes), selection);
    JavaRDD<KeyBatch> keys = buckets.select(job.scans().stream().map(Scan::keys).toList());
    job.whenComputed(() -> job.report().buckets = buckets.figures());
    return () -> keys;
  }
}
