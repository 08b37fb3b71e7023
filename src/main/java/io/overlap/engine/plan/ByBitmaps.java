package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Passes;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bitmap.BitmapPlan;
import io.overlap.engine.bitmap.BitmapStages;
import io.overlap.engine.buckets.BucketPlan;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Run;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** The exact answer for integer keys, by bit arrays where they are dense. */
record ByBitmaps(Planner planner, Selection selection, List<Side> sides, BitmapPlan sizes)
    implements ExecutionPlan<Result> {
  // Packed, a dense value takes a byte or two where its line took ten.
  private static final int BEST_PACKING = 8;

  static ByBitmaps of(Planner planner, Selection selection, List<Side> sides) {
    BucketPlan asText = planner.buckets(Side.bytesOf(sides));
    BitmapPlan sizes = BitmapPlan.asText(asText.buckets(), asText.memoryBytes());
    return new ByBitmaps(
        planner,
        selection,
        sides,
        planner.tuning().buckets().isEmpty()
            ? sizes.fittedTo(planner.run(), sides, selection)
            : sizes);
  }

  @Override
  public String method() {
    return "bitmap";
  }

  @Override
  public Outline outline() {
    long bytes = Side.bytesOf(sides);
    return new Outline(
        List.of(
            "Shuffle the values to buckets by range",
            "Reduce each bucket in bit arrays, or in a hash set where it is sparse"),
        new BucketPlan(planner.buckets(bytes).splitBytes(), sizes.buckets(), sizes.memoryBytes()),
        "none: values are packed instead",
        bytes / BEST_PACKING,
        bytes);
  }

  @Override
  public Outcome<Result> execute() {
    Run run = planner.run();
    var stages = new BitmapStages(run, sizes, selection);
    if (!Passes.mayBeNeeded(run, sides)) {
      return new Outcome<>(stages.select(sides), () -> Figures.of(stages.figures(), null));
    }
    JavaRDD<Block> packed = stages.pack(sides);
    Passes passes =
        sides.stream().allMatch(Side::isRepeatable)
            ? Passes.measure(run, packed, sizes.buckets())
            : null;
    // Values that lie close together share a bucket, which no pass can divide.
    if (passes == null || !passes.isFineEnough()) {
      return planner.keysAsBytes(selection, sides).execute();
    }
    return ResultInPasses.of(
        run,
        selection,
        passes,
        pass -> {
          var ofPass = new BitmapStages(run, sizes, selection);
          return new Outcome<>(
              ofPass.select(pass.of(packed, sizes.buckets()), sides.size()),
              () -> Figures.of(ofPass.figures(), null));
        });
  }
}
