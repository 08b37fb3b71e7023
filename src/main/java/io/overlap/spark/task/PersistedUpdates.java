package io.overlap.spark.task;

import java.io.Serializable;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/**
 * The last element of a persisted partition: the accumulator updates that were made while it was
 * computed. Spark drops the updates of an attempt that fails, but keeps the partition that it
 * persisted (SPARK-41497). So every task that reads the partition makes the updates again.
 */
public final class PersistedUpdates implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Serializable[] updates;

  private PersistedUpdates(IdempotentAccumulator[] accumulators) {
    updates =
        Stream.of(accumulators).map(IdempotentAccumulator::updates).toArray(Serializable[]::new);
  }

  /** The elements of {@code rdd}, with the updates after those of each partition. */
  public static <T> JavaRDD<Object> append(JavaRDD<T> rdd, IdempotentAccumulator[] accumulators) {
    return rdd.mapPartitions(
        elements -> {
          boolean[] hasEnded = {false};
          return Tasks.<Object>iterate(
              () -> {
                if (hasEnded[0]) {
                  return null;
                }
                hasEnded[0] = !elements.hasNext();
                return hasEnded[0] ? new PersistedUpdates(accumulators) : elements.next();
              });
        });
  }

  /** Undoes {@link #append}, for the same accumulators. */
  public static <T> JavaRDD<T> replay(
      JavaRDD<Object> persisted, IdempotentAccumulator[] accumulators) {
    return persisted.mapPartitions(elements -> replay(elements, accumulators));
  }

  @SuppressWarnings("unchecked") // Every other element came from an RDD of T.
  private static <T> Iterator<T> replay(
      Iterator<Object> elements, IdempotentAccumulator[] accumulators) {
    return Tasks.iterate(
        () -> {
          // It reads past the updates too, as Spark releases a block only at its end.
          while (elements.hasNext()) {
            Object element = elements.next();
            if (!(element instanceof PersistedUpdates last)) {
              return (T) element;
            }
            for (int i = 0; i < accumulators.length; i++) {
              accumulators[i].replay(last.updates[i]);
            }
          }
          return null;
        });
  }
}
