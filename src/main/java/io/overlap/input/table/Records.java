package io.overlap.input.table;

import java.io.Closeable;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a piece of an input, inside a task. Records that cannot become rows are counted here,
 * by the time this is closed; the rows are counted by whoever takes them.
 */
interface Records extends Closeable {
  /** No rows. */
  Records NONE =
      new Records() {
        @Override
        public @Nullable InternalRow next() {
          return null;
        }

        @Override
        public void reject(String problem) {
          throw new IllegalStateException("There is no row to reject");
        }

        @Override
        public void close() {}
      };

  /** The next row, valid until the next call; null at the end. */
  @Nullable InternalRow next() throws IOException;

  /**
   * Stops the job at the current row or, if bad records are skipped, counts it as one.
   *
   * @param problem what is wrong and the way out, to which skipping is added as another
   */
  void reject(String problem);

  /** Whether the counts get a checksum of the stored bytes, so that keys need not be hashed. */
  default boolean hasChecksum() {
    return true;
  }
}
