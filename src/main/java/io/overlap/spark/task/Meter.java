package io.overlap.spark.task;

import java.io.Serializable;

/**
 * Is told a run's figures inside its tasks, as they arise, so that the Spark UI can show them while
 * a query runs. A task that is computed again tells them again.
 */
public interface Meter extends Serializable {
  Meter NONE = new Meter() {};

  /** A map task has handed so many bytes to a shuffle. */
  default void shuffled(long bytes) {}

  /** A task has reduced one bucket, whose keys were split on disk up to {@code depth} times. */
  default void reduced(int depth, long peakBytes) {}
}
