package io.overlap.input;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one split inside a task. Closing it twice is harmless. */
public interface BatchReader<B> extends Closeable {
  /** The next batch, which may be empty and is valid until the next call; null at the end. */
  @Nullable B next() throws IOException;

  /** What was read, complete once {@link #next} has returned null. */
  ReadCounts counts();
}
