package io.overlap.engine;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.task.Tasks;
import org.apache.spark.api.java.JavaRDD;

/** Keys with their counts as eight further bytes, for the stages that carry only bytes. */
public final class CountedEntries {
  private CountedEntries() {}

  public static JavaRDD<KeyBatch> of(JavaRDD<KeyBatch> counted) {
    return counted.mapPartitions(
        batches -> {
          var entries = new KeyBatch();
          return Tasks.map(batches, keys -> copy(keys, entries));
        });
  }

  /** Adds one of {@code keys} with its count. */
  public static void add(KeyBatch keys, int index, long count, KeyBatch entries) {
    int length = keys.length(index);
    int start = entries.addBlank(length + Long.BYTES);
    System.arraycopy(keys.bytes(), keys.offset(index), entries.bytes(), start, length);
    Words.putLong(entries.bytes(), start + length, count);
  }

  private static KeyBatch copy(KeyBatch keys, KeyBatch entries) {
    entries.clear();
    for (int i = 0; i < keys.size(); i++) {
      add(keys, i, keys.counts()[i], entries);
    }
    return entries;
  }
}
