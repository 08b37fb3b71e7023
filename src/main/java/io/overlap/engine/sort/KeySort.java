package io.overlap.engine.sort;

import io.overlap.engine.Result;
import io.overlap.engine.Tuning;
import io.overlap.engine.bitmap.IntegerResult;
import io.overlap.engine.bitmap.ValueSort;
import io.overlap.engine.buckets.BucketPlan;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Puts a result in order, within partitions and from each to the next. It is computed and persisted
 * at once, to be sampled.
 */
public record KeySort(Run run, Tuning tuning, KeyOrder order) {
  /** The same keys, with their states. */
  public Result sort(Result result) {
    if (result.isSorted()) {
      return result;
    }
    if (result instanceof IntegerResult integers && !integers.needsStates()) {
      return integers.sorted(run, ValueSort.Order.SIGNED);
    }
    KeyOrder shipped = order;
    JavaRDD<KeyBatch> sorted =
        order.isByBytes()
            ? byBytes(result.keys())
            : byBytes(result.keys().mapPartitions(all -> new Entries(shipped).ofKeys(all)))
                .map(Entries::payloads);
    return () -> sorted;
  }

  /** The rows without their keys. Those of one key keep their order. */
  public JavaRDD<KeyBatch> sortRows(JavaRDD<RowBatch> rows) {
    KeyOrder shipped = order;
    return byBytes(
            rows.mapPartitionsWithIndex(
                (partition, all) -> new Entries(shipped).ofRows(partition, all), false))
        .map(Entries::payloads);
  }

  private JavaRDD<KeyBatch> byBytes(JavaRDD<KeyBatch> entries) {
    JavaRDD<KeyBatch> persisted = KeyBlocks.unpack(run.persist(KeyBlocks.pack(run, entries)));
    int partitions = persisted.getNumPartitions();
    List<RangeSample> samples =
        persisted
            .mapPartitions(
                all -> List.of(RangeSample.of(all, partitions, Long.MAX_VALUE)).iterator())
            .collect();
    long bytes = samples.stream().mapToLong(RangeSample::bytes).sum();
    return new RangeBuckets(run, BucketPlan.of(bytes, run.capacity(), tuning), samples)
        .sort(persisted);
  }

  /** An entry: | sort bytes | for a row, its position | the key or row | its length, 4 bytes |. */
  private static final class Entries {
    private final KeyOrder order;
    private final KeyBuffer entry = new KeyBuffer();
    private final KeyBatch entries = new KeyBatch();
    private long position;

    Entries(KeyOrder order) {
      this.order = order;
    }

    Iterator<KeyBatch> ofKeys(Iterator<KeyBatch> batches) {
      return Tasks.iterate(
          () -> {
            KeyBatch keys = batches.hasNext() ? batches.next() : null;
            return keys == null ? null : of(keys, keys, false);
          });
    }

    Iterator<KeyBatch> ofRows(int partition, Iterator<RowBatch> batches) {
      position = (long) partition << Integer.SIZE;
      return Tasks.iterate(
          () -> {
            RowBatch rows = batches.hasNext() ? batches.next() : null;
            return rows == null ? null : of(rows.keys(), rows.rows(), true);
          });
    }

    private KeyBatch of(KeyBatch keys, KeyBatch payloads, boolean hasPositions) {
      entries.clear();
      for (int i = 0; i < keys.size(); i++) {
        entry.truncate(0);
        order.append(keys.bytes(), keys.offset(i), keys.length(i), entry);
        if (hasPositions) {
          KeyOrder.appendNumber(position++, entry);
        }
        entry.append(payloads.bytes(), payloads.offset(i), payloads.length(i));
        int end = entry.extend(Integer.BYTES);
        Words.putInt(entry.bytes(), end, payloads.length(i));
        entries.addCopy(entry.bytes(), 0, entry.length());
        entries.setState(i, keys.state(i));
      }
      return entries;
    }

    static KeyBatch payloads(KeyBatch entries) {
      int count = entries.size();
      entries.truncate(0);
      for (int i = 0; i < count; i++) {
        int end = entries.offset(i) + entries.length(i) - Integer.BYTES;
        int length = Words.getInt(entries.bytes(), end);
        entries.addSlice(end - length, length);
      }
      return entries;
    }
  }
}
