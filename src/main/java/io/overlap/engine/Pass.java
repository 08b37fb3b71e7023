package io.overlap.engine;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** One pass of a {@link Stage}, which is usually its only one. It applies the stage's layout. */
public final class Pass {
  private final Run run;
  private final Stage stage;
  private final Layout layout;
  private final @Nullable Slices slices;
  private final int from;
  private final int toExclusive;

  Pass(Run run, Stage stage, Layout layout, @Nullable Slices slices, int from, int toExclusive) {
    this.run = run;
    this.stage = stage;
    this.layout = layout;
    this.slices = slices;
    this.from = from;
    this.toExclusive = toExclusive;
  }

  public Run run() {
    return run;
  }

  public Layout layout() {
    return layout;
  }

  /** The first of its slices. */
  public int from() {
    return from;
  }

  public int toExclusive() {
    return toExclusive;
  }

  /** Those keys of one of the stage's sides that belong to this pass, in the stage's tasks. */
  public JavaRDD<KeyBatch> keys(Side side) {
    return inTasks(side, own(side.keys()));
  }

  /** {@code rdd}, which has the partitions of {@code side}, in that side's share of the tasks. */
  public <T> JavaRDD<T> inTasks(Side side, JavaRDD<T> rdd) {
    Stage.Read own = side.read();
    if (own.leastTasks() == own.mostTasks()) {
      return rdd;
    }
    int splits = Math.max(own.mostTasks(), stage.read().mostTasks());
    long share = (long) layout.tasks() * own.mostTasks() / splits;
    return layout.tasks() >= splits
        ? rdd
        : Partitions.coalesceInOrder(rdd, (int) Math.max(own.leastTasks(), share));
  }

  /**
   * The {@code blocks} whose bucket, out of so many {@code buckets}, lies in this pass's slices.
   * The slices must have been measured on these blocks.
   */
  public JavaRDD<Block> own(JavaRDD<Block> blocks, int buckets) {
    int first = from;
    int end = toExclusive;
    return slices == null
        ? blocks
        : blocks.filter(
            block ->
                Slices.sliceOf(block, buckets) >= first && Slices.sliceOf(block, buckets) < end);
  }

  /** Shuffles {@code blocks} to the layout's partitions. */
  public JavaRDD<Block> shuffle(JavaRDD<Block> blocks) {
    return shuffle(blocks, layout.partitions());
  }

  /** Shuffles {@code blocks} to partitions whose number follows from the data or the slices. */
  public JavaRDD<Block> shuffle(JavaRDD<Block> blocks, int partitions) {
    return BlockShuffle.shuffle(run, stage.name(), blocks, partitions);
  }

  /** Shuffles {@code blocks} back to so many of the stage's {@code tasks}. */
  public JavaRDD<Block> reply(JavaRDD<Block> blocks, int tasks) {
    return BlockShuffle.shuffle(run, Objects.requireNonNull(stage.reply()).name(), blocks, tasks);
  }

  private JavaRDD<KeyBatch> own(JavaRDD<KeyBatch> keys) {
    if (slices == null) {
      return keys;
    }
    KeyBlocks.Router router = slices.router();
    int first = from;
    int count = toExclusive - from;
    int[] routed = new int[KeyBatch.CAPACITY];
    return keys.map(
        batch -> {
          router.route(batch, routed);
          int kept = 0;
          for (int i = 0; i < batch.size(); i++) {
            int slice = routed[i] - first;
            batch.move(i, kept);
            kept += ((slice - count) & ~slice) >>> 31;
          }
          batch.truncate(kept);
          return batch;
        });
  }
}
