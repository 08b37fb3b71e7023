package io.overlap.bitmap;

import io.overlap.kernel.ValueChunk;
import io.overlap.kernel.ValueSink;
import io.overlap.spark.Run;
import io.overlap.spark.TaskMemory;
import io.overlap.spark.Tasks;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Runs a partition's values through a {@link ValueSink}. */
final class Sinks {
  private static final long MAX_BUFFER_BYTES = 48 << 20;

  private Sinks() {}

  /** Makes a sink inside a task, which puts what it makes into {@code out}. */
  @FunctionalInterface
  interface Maker<T> extends Serializable {
    ValueSink make(long bufferBytes, Consumer<T> out);
  }

  /** What the sinks make of {@code values}. Their buffers get up to a third of a task's memory. */
  static <T> JavaRDD<T> pour(Run run, JavaRDD<ValueChunk> values, Maker<T> maker) {
    long wantedBytes = Math.min(MAX_BUFFER_BYTES, run.capacity().taskMemoryBytes() / 3);
    return values.mapPartitions(chunks -> Tasks.iterate(new Pouring<>(chunks, maker, wantedBytes)));
  }

  private static final class Pouring<T> implements Tasks.Producer<T> {
    private final Iterator<ValueChunk> chunks;
    private final TaskMemory memory;
    private final Queue<T> made = new ArrayDeque<>();
    private @Nullable ValueSink sink;

    Pouring(Iterator<ValueChunk> chunks, Maker<T> maker, long wantedBytes) {
      this.chunks = chunks;
      memory = TaskMemory.open(wantedBytes);
      long bufferBytes = wantedBytes;
      while (bufferBytes > 0 && !memory.tryReserve(bufferBytes)) {
        bufferBytes /= 2;
      }
      sink = maker.make(bufferBytes, made::add);
    }

    @Override
    public @Nullable T next() {
      while (made.isEmpty() && sink != null) {
        if (chunks.hasNext()) {
          chunks.next().writeTo(sink);
        } else {
          sink.finish();
          sink = null;
          memory.close();
        }
      }
      return made.poll();
    }
  }
}
