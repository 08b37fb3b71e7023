package io.overlap.engine;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A result that holds each of the {@code counted} keys as often as its count says. */
public record RepeatedKeys(JavaRDD<KeyBatch> counted) implements Result {
  @Override
  public JavaRDD<KeyBatch> keys() {
    return counted.mapPartitions(batches -> Tasks.iterate(new Repeating(batches)));
  }

  @Override
  public long count() {
    return counted
        .map(keys -> Arrays.stream(keys.counts(), 0, keys.size()).sum())
        .fold(0L, Long::sum);
  }

  private static final class Repeating implements Tasks.Producer<KeyBatch> {
    private static final int BATCH_BYTES = 256 << 10;

    private final Iterator<KeyBatch> batches;
    private final KeyBatch copies = new KeyBatch();
    private KeyBatch keys = new KeyBatch();
    private int size;
    private int index;

    Repeating(Iterator<KeyBatch> batches) {
      this.batches = batches;
    }

    @Override
    public @Nullable KeyBatch next() {
      while (index == size) {
        if (!batches.hasNext()) {
          return null;
        }
        keys = batches.next();
        size = keys.size();
        index = 0;
      }
      copies.borrow(keys.bytes());
      for (int bytes = 0; index < size && !copies.isFull() && bytes < BATCH_BYTES; ) {
        copies.addSlice(keys.offset(index), keys.length(index));
        bytes += keys.length(index);
        if (--keys.counts()[index] == 0) {
          index++;
        }
      }
      return copies;
    }
  }
}
