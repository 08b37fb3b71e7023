package io.overlap.output;

import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RegionTally;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** A method's answer, not yet computed. A method overrides what it can do without making keys. */
@FunctionalInterface
public interface Result {
  /** Distinct keys in their text form. */
  JavaRDD<KeyBatch> keys();

  /** Runs Spark jobs. */
  default long count() {
    return keys().map(keys -> (long) keys.size()).fold(0L, Long::sum);
  }

  /** Runs Spark jobs that count the keys by their states, with so many samples of each. */
  default RegionTally regions(Run run, int samples) {
    return PartFiles.asParts(run, keys())
        .mapPartitions(
            batches -> List.of(new RegionTally(samples).addAll(() -> batches)).iterator())
        .treeAggregate(
            new RegionTally(samples), RegionTally::mergeInPlace, RegionTally::mergeInPlace);
  }

  /** The same keys in order, within partitions and from each to the next. May run Spark jobs. */
  default Result sorted(Run run, KeySchema key) {
    JavaRDD<KeyBatch> sorted = KeySort.sort(run, keys(), key);
    return () -> sorted;
  }
}
