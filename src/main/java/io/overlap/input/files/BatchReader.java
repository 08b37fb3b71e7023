package io.overlap.input.files;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.model.UsageException;
import io.overlap.spark.rows.ColumnRows;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one split inside a task. Closing it twice is harmless. */
public interface BatchReader<B> extends Closeable {
  /** The next batch, which may be empty and is valid until the next call; null at the end. */
  @Nullable B next() throws IOException;

  /** What was read, complete once {@link #next} has returned null. */
  ReadCounts counts();

  /**
   * For a reader of single rows: stops the job at the current one or, if bad records are skipped,
   * counts it as one. The reader counts what cannot become a row, and its caller counts the rows.
   *
   * @param problem what is wrong and the way out, to which skipping is added as another
   */
  default void reject(String problem) {
    throw new UsageException(problem + ".");
  }

  /**
   * For a reader of single rows: why the current one is a bad record unless {@code --where} leaves
   * it out; mostly null.
   */
  default @Nullable String doubt() {
    return null;
  }

  /**
   * For a reader of single rows: takes as many of the next rows as it can without making them, and
   * adds a field of text from each to {@code keys}. It stops before any row that is unusual or bad,
   * or whose field is empty or longer than {@code maxBytes}.
   */
  default void takeKeys(int field, int maxBytes, KeyArena keys) throws IOException {}

  /**
   * For a reader of single rows that holds them in columns: takes some of the next rows at once.
   * Null if it cannot, as when one of them has more than {@code maxBytes} in that {@code field}.
   */
  default @Nullable ColumnRows lendRows(int field, int maxBytes) throws IOException {
    return null;
  }

  @Override
  default void close() throws IOException {}

  static <B> BatchReader<B> empty(ReadCounts counts) {
    return new BatchReader<>() {
      @Override
      public @Nullable B next() {
        return null;
      }

      @Override
      public ReadCounts counts() {
        return counts;
      }
    };
  }

  /** A reader that makes its batches from another's. */
  interface Forwarding<B> extends BatchReader<B> {
    BatchReader<?> reader();

    @Override
    default ReadCounts counts() {
      return reader().counts();
    }

    @Override
    default void reject(String problem) {
      reader().reject(problem);
    }

    @Override
    default void close() throws IOException {
      reader().close();
    }
  }
}
