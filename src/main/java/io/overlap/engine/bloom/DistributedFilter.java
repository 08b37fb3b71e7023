package io.overlap.engine.bloom;

import io.overlap.engine.Side;
import io.overlap.kernel.keys.KeyBatch;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A Bloom filter that tasks can probe, whether it is broadcast or sharded. */
public interface DistributedFilter {
  /** The keys that {@code keep} asks for, repeats included. {@code tally} is shown the others. */
  JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep, @Nullable KeyTally tally);

  default JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep) {
    return select(keys, keep, null);
  }

  /**
   * The same for a side, in the cheapest way that it allows, which may run Spark jobs. What is left
   * takes about {@code bytes}.
   */
  Side select(Side side, long bytes, Keep keep, @Nullable KeyTally tally);

  /**
   * Those {@code keys} of the side {@code rows} that may be members, in their partitions and order;
   * or nothing if the filter would have to move them. It may run Spark jobs.
   */
  Optional<JavaRDD<KeyBatch>> selectInPlace(Side rows, JavaRDD<KeyBatch> keys);
}
