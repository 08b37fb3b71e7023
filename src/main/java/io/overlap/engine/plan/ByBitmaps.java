package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bitmap.BitmapPlan;
import io.overlap.engine.bitmap.BitmapStages;
import io.overlap.engine.buckets.BucketPlan;
import io.overlap.kernel.keys.Selection;
import java.util.List;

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
    var stages = new BitmapStages(planner.run(), sizes, selection);
    return new Outcome<>(stages.select(sides), () -> Figures.of(stages.figures(), null));
  }
}
