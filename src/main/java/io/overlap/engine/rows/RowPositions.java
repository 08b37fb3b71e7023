package io.overlap.engine.rows;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Gives each key the position of its row as its count, so that the lowest or highest count of a key
 * names one row. A position is the row's partition, from 1, in the high half, and its index there
 * in the low half.
 */
public final class RowPositions {
  // No UTF-8 holds this byte. A missing key becomes it, a zero and the row's position, and so is
  // unlike any other.
  // A key that starts with it gets a second.
  private static final byte ESCAPE = (byte) 0xFF;

  // The marks of so many keys are gathered into one block for each partition of their rows.
  private static final int GATHERED_KEYS = 1 << 16;

  private RowPositions() {}

  /**
   * The keys of {@link RowMarks#numberedRows}. Each row with a missing key gets a key of its own.
   */
  public static JavaRDD<KeyBatch> of(JavaRDD<KeyBatch> numbered) {
    return numbered.mapPartitionsWithIndex(
        (partition, batches) -> {
          var escaped = new KeyBatch();
          return Tasks.map(batches, keys -> escape(withPositions(keys, partition), escaped));
        },
        false);
  }

  /** The marks for the rows at the positions that {@code keys} have. */
  public static JavaRDD<Block> marks(JavaRDD<KeyBatch> keys) {
    return keys.mapPartitions(
            batches -> {
              long[] positions = new long[GATHERED_KEYS + KeyBatch.CAPACITY];
              return Tasks.iterate(() -> batches.hasNext() ? nextMarks(batches, positions) : null);
            })
        .flatMap(List::iterator);
  }

  private static KeyBatch withPositions(KeyBatch keys, int partition) {
    long[] positions = keys.withCounts();
    for (int i = 0; i < keys.size(); i++) {
      positions[i] = (partition + 1L) << Integer.SIZE | keys.rowIndex(i);
    }
    return keys;
  }

  private static KeyBatch escape(KeyBatch keys, KeyBatch escaped) {
    int first = 0;
    while (first < keys.size() && !needsEscape(keys, first)) {
      first++;
    }
    if (first == keys.size()) {
      return keys;
    }
    escaped.clear();
    System.arraycopy(keys.counts(), 0, escaped.withCounts(), 0, keys.size());
    for (int i = 0; i < keys.size(); i++) {
      if (keys.length(i) == 0) {
        int start = escaped.addBlank(2 + Long.BYTES);
        escaped.bytes()[start] = ESCAPE;
        escaped.bytes()[start + 1] = 0;
        Words.putLong(escaped.bytes(), start + 2, keys.counts()[i]);
      } else {
        int added = needsEscape(keys, i) ? 1 : 0;
        int start = escaped.addBlank(added + keys.length(i));
        escaped.bytes()[start] = ESCAPE;
        System.arraycopy(
            keys.bytes(), keys.offset(i), escaped.bytes(), start + added, keys.length(i));
      }
      if (keys.hasRanks()) {
        escaped.copyRank(i, keys);
      }
    }
    return escaped;
  }

  private static boolean needsEscape(KeyBatch keys, int index) {
    return keys.length(index) == 0 || keys.bytes()[keys.offset(index)] == ESCAPE;
  }

  private static List<Block> nextMarks(Iterator<KeyBatch> batches, long[] positions) {
    int count = 0;
    while (count < GATHERED_KEYS && batches.hasNext()) {
      KeyBatch keys = batches.next();
      System.arraycopy(keys.counts(), 0, positions, count, keys.size());
      count += keys.size();
    }
    int partitions = partitionOf(Arrays.stream(positions, 0, count).max().orElse(0)) + 1;
    var indexes = new KeyBuffer[partitions];
    for (int i = 0; i < count; i++) {
      int partition = partitionOf(positions[i]);
      if (indexes[partition] == null) {
        indexes[partition] = new KeyBuffer();
      }
      int at = indexes[partition].extend(Integer.BYTES);
      Words.putInt(indexes[partition].bytes(), at, (int) positions[i]);
    }
    return IntStream.range(0, partitions)
        .filter(partition -> indexes[partition] != null)
        .mapToObj(partition -> new Block(partition, indexes[partition].toByteArray()))
        .toList();
  }

  private static int partitionOf(long position) {
    return (int) (position >>> Integer.SIZE) - 1;
  }
}
