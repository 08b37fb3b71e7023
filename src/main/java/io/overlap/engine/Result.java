package io.overlap.engine;

import io.overlap.kernel.keys.KeyBatch;
import org.apache.spark.api.java.JavaRDD;

/**
 * Keys, not yet computed, and distinct unless they are {@link RepeatedKeys}. A method overrides
 * what it can do without making keys.
 */
@FunctionalInterface
public interface Result {
  JavaRDD<KeyBatch> keys();

  /** Whether the keys come in the order of their bytes already. */
  default boolean isSorted() {
    return false;
  }

  /** Runs Spark jobs. */
  default long count() {
    return keys().map(keys -> (long) keys.size()).fold(0L, Long::sum);
  }
}
