package io.overlap.engine.rows;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.task.Tasks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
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
    return keys.flatMap(RowPositions::marks);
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
    }
    return escaped;
  }

  private static boolean needsEscape(KeyBatch keys, int index) {
    return keys.length(index) == 0 || keys.bytes()[keys.offset(index)] == ESCAPE;
  }

  // A set gives its keys in order of arrival, so those of one partition mostly follow each other.
  private static Iterator<Block> marks(KeyBatch keys) {
    long[] positions = keys.counts();
    List<Block> blocks = new ArrayList<>();
    for (int start = 0, end = 0; start < keys.size(); start = end) {
      long partition = positions[start] >>> Integer.SIZE;
      for (; end < keys.size() && positions[end] >>> Integer.SIZE == partition; end++) {
        keys.setRowIndex(end, (int) positions[end]);
      }
      blocks.add(RowMarks.marks((int) partition - 1, keys, start, end));
    }
    return blocks.iterator();
  }
}
