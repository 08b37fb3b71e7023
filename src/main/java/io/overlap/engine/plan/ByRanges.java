package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.sort.RangeBuckets;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** An exact answer that needs every key, in the order of their bytes, from a single shuffle. */
record ByRanges(Planner planner, Selection selection, List<Side> sides)
    implements ExecutionPlan<Result> {
  @Override
  public String method() {
    return "buckets";
  }

  @Override
  public Outline outline() {
    return ByBuckets.ofAllKeys(
        planner,
        sides,
        List.of(
            "Sample the start of each split, to choose ranges",
            "Shuffle the keys to buckets by range",
            "Sort each bucket, and merge equal keys"));
  }

  @Override
  public Outcome<Result> execute() {
    RangeBuckets buckets =
        RangeBuckets.sample(planner.run(), planner.buckets(Side.bytesOf(sides)), sides);
    return new Outcome<>(
        new Sorted(buckets.select(selection, sides)), () -> Figures.of(buckets.figures(), null));
  }

  private record Sorted(JavaRDD<KeyBatch> keys) implements Result {
    @Override
    public boolean isSorted() {
      return true;
    }
  }
}
