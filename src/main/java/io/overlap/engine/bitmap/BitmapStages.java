package io.overlap.engine.bitmap;

import io.overlap.engine.BucketOutcome;
import io.overlap.engine.Layout;
import io.overlap.engine.Pass;
import io.overlap.engine.Side;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.integers.ValuePacker;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Report.BucketFigures;
import io.overlap.spark.shuffle.Packing;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** The Spark stages of one exact operation on integers. Nothing runs until their result is used. */
public final class BitmapStages {
  private final Pass all;
  private final Layout layout;
  private final Selection selection;
  private final PartitionAccumulator<BucketOutcome> outcomes;

  /**
   * The stages have the buckets of the layout of {@code all}. Later passes each take some of those
   * buckets.
   */
  public BitmapStages(Pass all, Selection selection) {
    this.all = all;
    this.selection = selection;
    layout = all.layout();
    outcomes = all.run().newAccumulator();
  }

  /** The distinct values of {@code sides} that the selection keeps. */
  public IntegerResult select(List<Side> sides) {
    return select(pack(sides), sides.size());
  }

  /** The values of all {@code sides} in blocks, each addressed to its bucket. */
  public JavaRDD<Block> pack(List<Side> sides) {
    return Partitions.concat(
        IntStream.range(0, sides.size()).mapToObj(side -> pack(side, sides.get(side))).toList());
  }

  /**
   * The distinct values that the selection keeps, of some or all buckets of so many {@code sides}.
   */
  public IntegerResult select(JavaRDD<Block> packed, int sides) {
    return new IntegerResult(
        reduce(all.shuffle(packed), selection, sides, layout.memoryBytes(), outcomes),
        selection.kind() == Selection.Kind.REGIONS
            ? IntegerResult.States.NEEDED
            : IntegerResult.States.UNDEFINED);
  }

  /** How the buckets that were reduced so far went. */
  public BucketFigures figures() {
    return BucketOutcome.figures(layout.partitions(), layout.memoryBytes(), outcomes.value());
  }

  private JavaRDD<Block> pack(int index, Side side) {
    Selection shipped = selection;
    int buckets = layout.partitions();
    return Packing.packValues(
        all.run(),
        all.inTasks(side, side.values()),
        (bufferBytes, out) -> new ValuePacker(shipped, index, buckets, bufferBytes, out));
  }

  private static JavaRDD<ValueChunk> reduce(
      JavaRDD<Block> shuffled,
      Selection selection,
      int sides,
      long budgetBytes,
      PartitionAccumulator<BucketOutcome> outcomes) {
    return shuffled.mapPartitionsWithIndex(
        (bucket, blocks) -> {
          var reducer = new ValueReducer(selection, sides, budgetBytes);
          reducer.load(blocks);
          return Tasks.iterate(
              () -> {
                ValueChunk values = reducer.next();
                if (values == null) {
                  outcomes.record(bucket, reducer.outcome());
                }
                return values;
              });
        },
        false);
  }
}
