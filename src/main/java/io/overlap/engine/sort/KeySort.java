package io.overlap.engine.sort;

import io.overlap.engine.Pass;
import io.overlap.engine.RepeatedKeys;
import io.overlap.engine.Result;
import io.overlap.engine.Runner;
import io.overlap.engine.Stage;
import io.overlap.engine.Tuning;
import io.overlap.engine.bitmap.IntegerResult;
import io.overlap.engine.bitmap.ValueSort;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.Tasks;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Puts a result in order, within partitions and from each to the next. It is computed and persisted
 * at once, to be sampled.
 */
public record KeySort(Run run, Tuning tuning, KeyOrder order) {
  /** The keys of {@code result} in order, with their states. */
  public Result sort(Result result) {
    if (result.isSorted()) {
      return result;
    }
    if (result instanceof RepeatedKeys repeated) {
      return new RepeatedKeys(sortCounted(repeated.counted()));
    }
    if (result instanceof IntegerResult integers && !integers.needsStates()) {
      return integers.sorted(run, ValueSort.Order.SIGNED);
    }
    KeyOrder shipped = order;
    JavaRDD<KeyBatch> sorted =
        order.isByBytes()
            ? byBytes(result.keys())
            : byBytes(
                    result
                        .keys()
                        .mapPartitions(all -> Tasks.map(all, new SortEntries(shipped)::ofKeys)))
                .map(SortEntries::payloads);
    return () -> sorted;
  }

  /** The {@code keys} in order, with their counts. */
  public JavaRDD<KeyBatch> sortCounted(JavaRDD<KeyBatch> keys) {
    KeyOrder shipped = order;
    return byBytes(keys.mapPartitions(all -> Tasks.map(all, new SortEntries(shipped)::ofCounted)))
        .map(SortEntries::counted);
  }

  /** The rows, with their states and without their keys. Those of one key keep their order. */
  public JavaRDD<KeyBatch> sortRows(JavaRDD<RowBatch> rows) {
    KeyOrder shipped = order;
    return byBytes(
            rows.mapPartitionsWithIndex(
                (partition, all) -> Tasks.map(all, new SortEntries(shipped, partition)::ofRows),
                false))
        .map(SortEntries::payloads);
  }

  private JavaRDD<KeyBatch> byBytes(JavaRDD<KeyBatch> entries) {
    JavaRDD<KeyBatch> persisted =
        KeyBlocks.unpack(run.scratch().persistToSort(KeyBlocks.pack(run, entries)));
    int partitions = persisted.getNumPartitions();
    List<RangeSample> samples =
        persisted
            .mapPartitions(
                all -> List.of(RangeSample.of(all, partitions, Long.MAX_VALUE)).iterator())
            .collect();
    long bytes = samples.stream().mapToLong(RangeSample::bytes).sum();
    Pass pass =
        new Runner(run, tuning)
            .once(RangeBuckets.stage(new Stage.Read(List.of(), bytes, 1, partitions)));
    return new RangeBuckets(pass, samples)
        .sort(Partitions.coalesceInOrder(persisted, pass.layout().tasks()));
  }
}
