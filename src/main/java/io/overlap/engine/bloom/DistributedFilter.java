package io.overlap.engine.bloom;

import io.overlap.kernel.keys.KeyBatch;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A Bloom filter that tasks can probe, whether it is broadcast or sharded. */
public interface DistributedFilter {
  /** The keys that {@code keep} asks for, repeats included. {@code tally} is shown the others. */
  JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep, @Nullable KeyTally tally);

  default JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep) {
    return select(keys, keep, null);
  }
}
