package io.overlap.input;

import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

/**
 * One input, opened on the driver. Its readers come one to a partition, are made inside the task,
 * and leave out missing keys and skipped records. The same split size gives the same partitions.
 */
public interface Source {
  /** For messages and the report. */
  String name();

  /** The files behind it, if it is made of files. */
  default Optional<InputFiles> files() {
    return Optional.empty();
  }

  /** About how many bytes its keys take as lines of text. */
  long estimatedBytes();

  /** Whether a second reading gives the same keys. If not, it is read only once. */
  boolean isRepeatable();

  /** Whether reading it costs little beside shuffling it, so that a second pass may pay. */
  boolean isCheapToRead();

  /** Whether every key is one integer, by its type or because the user said so. */
  default boolean hasIntegerKeys() {
    return false;
  }

  /** The keys in their text form; integers as their shortest decimals. */
  JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes);

  /** The keys as values. Only for a source that {@link #hasIntegerKeys}. */
  default JavaRDD<BatchReader<ValueBatch>> valueReaders(long splitBytes) {
    throw new IllegalStateException(name() + " has no integer keys.");
  }
}
