package io.overlap.input;

import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.kernel.ValueChunk;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import java.util.List;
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

  /**
   * Whether its rows are those of its files. In a table, a log can delete rows and touch no file.
   */
  default boolean isListed() {
    return files().isPresent();
  }

  /** Throws if a file has changed since it was listed, unless its readers check that themselves. */
  default void checkFilesUnchanged() {}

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

  /** Whether it holds negative values in a format that other programs read as unsigned. */
  default boolean mayBeUnsigned() {
    return false;
  }

  /** The names and types of its key's columns. */
  default KeySchema key() {
    return hasIntegerKeys() ? KeySchema.INTEGER : KeySchema.TEXT;
  }

  /** What was assumed in reading it, in sentences for the summary. */
  default List<String> notes() {
    return List.of();
  }

  /** Its whole rows. For JSON Lines this reads the files once, to learn their columns. */
  default Rows rows() {
    throw new IllegalStateException(name() + " has no rows.");
  }

  /**
   * If it is JSON Lines, its rows as a string column that holds each line, followed by the columns
   * {@code beside}, if it has them. A line is untouched, but gains its other partition columns.
   */
  default Optional<Rows> jsonLines(List<String> beside) {
    return Optional.empty();
  }

  /** The format that it is read in, such as one of {@link Formats}. */
  default String format() {
    return Formats.TEXT;
  }

  /** The keys in their text form; integers as their shortest decimals. */
  JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes);

  /** The keys as values. Only for a source that {@link #hasIntegerKeys}. */
  default JavaRDD<BatchReader<ValueBatch>> valueReaders(long splitBytes) {
    throw new IllegalStateException(name() + " has no integer keys.");
  }

  /** The keys as values, if it stores some of them as bits that are worth keeping so. */
  default Optional<JavaRDD<BatchReader<ValueChunk>>> chunkReaders(long splitBytes) {
    return Optional.empty();
  }
}
