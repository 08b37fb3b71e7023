package io.overlap.spark;

import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.api.java.JavaRDD;

/**
 * A sum over the elements of one RDD, accumulated as they are computed, and exact under retries.
 */
public final class PartitionSum {
  private final PartitionAccumulator<Long> ledger;

  /** An element's share of the sum. */
  @FunctionalInterface
  public interface Measure<T> extends ToLongFunction<T>, Serializable {}

  public PartitionSum(Run run) {
    ledger = run.newAccumulator();
  }

  /** Passes the elements of {@code rdd} through, and measures them whenever they are computed. */
  public <T> JavaRDD<T> over(JavaRDD<T> rdd, Measure<T> measure) {
    PartitionAccumulator<Long> sums = ledger;
    return rdd.mapPartitionsWithIndex(
        (partition, elements) -> {
          long[] sum = {0};
          return Tasks.iterate(
              () -> {
                if (!elements.hasNext()) {
                  sums.record(partition, sum[0]);
                  return null;
                }
                T element = elements.next();
                sum[0] += measure.applyAsLong(element);
                return element;
              });
        },
        false);
  }

  /** How many partitions were computed so far. */
  public int partitions() {
    return ledger.value().size();
  }

  /** The partitions whose sum is not zero. */
  public List<Integer> nonZeroPartitions() {
    return ledger.byPartition().entrySet().stream()
        .filter(sum -> sum.getValue() != 0)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The sum over the partitions that were computed so far. */
  public long value() {
    return ledger.value().stream().mapToLong(Long::longValue).sum();
  }
}
