package io.overlap.engine.sort;

import io.overlap.engine.BucketOutcome;
import io.overlap.engine.Pass;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Report.BucketFigures;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import org.apache.spark.api.java.JavaRDD;

/** The Spark stages that shuffle keys to buckets, and sort each by its keys' bytes. */
public final class SortedBuckets {
  private final Run run;
  private final Pass pass;
  private final int count;
  private final long memoryBytes;
  private final PartitionAccumulator<BucketOutcome> outcomes;

  /** For so many buckets, which are at most the partitions of {@code pass}. */
  public SortedBuckets(Pass pass, int count) {
    this.pass = pass;
    this.count = count;
    run = pass.run();
    memoryBytes = pass.layout().memoryBytes();
    outcomes = run.newAccumulator();
  }

  /** The distinct {@code keys}, each in the bucket that {@code router} gives it. */
  public JavaRDD<KeyBatch> sort(JavaRDD<KeyBatch> keys, KeyBlocks.Router router) {
    return sort(pack(keys, router));
  }

  /** The {@code keys} in blocks, each addressed to the bucket that {@code router} gives it. */
  public JavaRDD<Block> pack(JavaRDD<KeyBatch> keys, KeyBlocks.Router router) {
    return KeyBlocks.pack(run, keys, Selection.union().stateOf(0), count, router);
  }

  /** The distinct keys of blocks that {@link #pack} made. */
  public JavaRDD<KeyBatch> sort(JavaRDD<Block> packed) {
    return sort(Selection.union(), packed);
  }

  /** The distinct keys of {@code packed} that the selection keeps. */
  JavaRDD<KeyBatch> sort(Selection selection, JavaRDD<Block> packed) {
    long budgetBytes = memoryBytes;
    PartitionAccumulator<BucketOutcome> shipped = outcomes;
    return pass.shuffle(packed, count)
        .mapPartitionsWithIndex(
            (bucket, blocks) -> {
              var sort = new ExternalSort(blocks, selection, budgetBytes);
              shipped.record(bucket, sort.outcome());
              return Tasks.iterate(sort);
            },
            false);
  }

  /** How the buckets that were sorted so far went. */
  BucketFigures figures() {
    return BucketOutcome.figures(count, memoryBytes, outcomes.value());
  }
}
