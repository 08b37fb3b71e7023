package io.overlap.sql;

import io.overlap.spark.task.Meter;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Map;

/** What an operator shows in the Spark UI. */
final class Metrics implements Meter {
  private static final long serialVersionUID = 1L;
  private static final long NO_VALUE = -1;

  private final SQLMetric outputRows;
  private final SQLMetric shuffledBytes;
  private final SQLMetric spilledBuckets;
  private final SQLMetric peakMemory;

  Metrics(SparkContext spark) {
    outputRows = SQLMetrics.createMetric(spark, "number of output rows");
    shuffledBytes = SQLMetrics.createSizeMetric(spark, "shuffled data size", NO_VALUE);
    spilledBuckets = SQLMetrics.createMetric(spark, "number of spilled buckets");
    peakMemory = SQLMetrics.createSizeMetric(spark, "peak memory", NO_VALUE);
  }

  Map<String, SQLMetric> byName() {
    return new Map.Map4<>(
        "numOutputRows", outputRows,
        "dataSize", shuffledBytes,
        "numSpilledBuckets", spilledBuckets,
        "peakMemory", peakMemory);
  }

  void produced(long rows) {
    outputRows.add(rows);
  }

  @Override
  public void shuffled(long bytes) {
    shuffledBytes.add(bytes);
  }

  @Override
  public void reduced(int depth, long peakBytes) {
    spilledBuckets.add(depth > 0 ? 1L : 0L);
    peakMemory.add(peakBytes);
  }
}
