package io.overlap.kernel.integers;

import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.keys.ValueSink;
import org.jspecify.annotations.Nullable;

/**
 * Some values, in the form in which they were found: as bits or as a list. Its producer reuses it,
 * as it would a {@link ValueBatch}.
 */
public interface ValueChunk {
  int count();

  /**
   * The next values, or null after the last. They carry their states under {@link
   * Selection#regions}.
   */
  @Nullable ValueBatch nextBatch();

  void writeTo(ValueSink sink);

  /** The values of {@code batch} as a chunk. */
  static ValueChunk of(ValueBatch batch) {
    return new ValueChunk() {
      private boolean taken;

      @Override
      public int count() {
        return batch.size();
      }

      @Override
      public @Nullable ValueBatch nextBatch() {
        ValueBatch next = taken ? null : batch;
        taken = true;
        return next;
      }

      @Override
      public void writeTo(ValueSink sink) {
        sink.add(batch);
      }
    };
  }
}
