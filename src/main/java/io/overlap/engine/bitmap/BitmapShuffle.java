package io.overlap.engine.bitmap;

import io.overlap.engine.Heads;
import io.overlap.engine.Layout;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.kernel.integers.BitPlanes;
import io.overlap.kernel.integers.ValueCells;
import io.overlap.kernel.integers.ValuePacker;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.spark.Run;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Plans the shuffle of integers. It starts as that for the same keys as text. A large job whose
 * values lie close together shuffles about an eighth as much, and would spend its time fetching
 * tiny blocks, so it gets fewer and larger tasks. A wrong guess costs time and never correctness.
 */
public final class BitmapShuffle {
  private static final String NAME =
      "Shuffle the values to buckets by range, and reduce each in bit arrays or a hash set";

  // Packed, a dense value takes a byte or two where its line took ten.
  private static final int BEST_PACKING = 8;
  private static final int BUCKETS_WORTH_A_SAMPLE = 256;
  private static final int SAMPLED_SPLITS = 8;
  private static final int OUTLIER_SHARE = 100;

  // If the sample misleads, one split on disk still makes such a bucket fit.
  private static final int MAX_BUCKET_GROWTH = 32;

  // The planes of a bucket this size stay in a processor's last-level cache.
  private static final long BEST_PLANE_BYTES = 8 << 20;

  private BitmapShuffle() {}

  /**
   * The stage that shuffles {@code sides}. It is sized for dense values if a sample shows that they
   * are dense.
   */
  public static Stage stage(Runner runner, List<Side> sides, Selection selection) {
    long bytes = Side.bytesOf(sides);
    Stage.Read read = Stage.Read.of(sides);
    Layout asText =
        runner.once(Stage.of(NAME, read, Stage.Shuffle.toBuckets(bytes, bytes))).layout();
    long cells =
        runner.tuning().buckets().isEmpty()
                && asText.partitions() > BUCKETS_WORTH_A_SAMPLE
                && sides.stream().allMatch(Side::hasSample)
            ? sampledCells(runner.run(), sides)
            : Long.MAX_VALUE;
    boolean isDense = cells <= ValuePacker.SLOTS;
    int buckets =
        isDense
            ? denseBuckets(
                asText,
                cells * BitPlanes.bytesFor(selection, sides.size()),
                runner.run().capacity().leastTasks())
            : asText.partitions();
    return Stage.of(
        NAME,
        isDense ? read : read.withTasks(asText.tasks(), read.mostTasks()),
        new Stage.Shuffle(
            Stage.Target.BUCKETS, bytes / BEST_PACKING, bytes, isDense ? 1 : buckets, buckets));
  }

  static int denseBuckets(Layout asText, long planeBytes, int leastTasks) {
    long forPlanes = planeBytes / Math.min(BEST_PLANE_BYTES, asText.memoryBytes() / 4) + 1;
    long wanted =
        Math.max(forPlanes, Math.max(asText.partitions() / MAX_BUCKET_GROWTH, leastTasks));
    return (int) Math.min(asText.partitions(), wanted);
  }

  /** How many cells the first values of a few splits span, but for outliers. */
  private static long sampledCells(Run run, List<Side> sides) {
    List<JavaRDD<KeyBatch>> rdds = sides.stream().map(Side::sample).toList();
    long[] sample =
        run
            .step(
                "Sampling the values",
                () -> Heads.read(rdds, SAMPLED_SPLITS, BitmapShuffle::firstValues))
            .stream()
            .flatMap(List::stream)
            .flatMapToLong(Arrays::stream)
            .sorted()
            .toArray();
    int outliers = sample.length / OUTLIER_SHARE;
    return sample.length == 0
        ? Long.MAX_VALUE
        : ValueCells.of(sample[sample.length - 1 - outliers]) - ValueCells.of(sample[outliers]) + 1;
  }

  private static long[] firstValues(Iterator<KeyBatch> batches) {
    ValueBatch first = batches.hasNext() ? IntegerResult.parse(batches.next()) : new ValueBatch();
    return Arrays.copyOf(first.values(), first.size());
  }
}
