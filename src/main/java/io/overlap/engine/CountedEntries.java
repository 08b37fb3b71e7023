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

  private static KeyBatch copy(KeyBatch keys, KeyBatch entries) {
    entries.clear();
    for (int i = 0; i < keys.size(); i++) {
      int start = entries.addBlank(keys.length(i) + Long.BYTES);
      System.arraycopy(keys.bytes(), keys.offset(i), entries.bytes(), start, keys.length(i));
      Words.putLong(entries.bytes(), start + keys.length(i), keys.counts()[i]);
    }
    return entries;
  }
}
