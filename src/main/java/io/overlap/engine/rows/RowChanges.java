package io.overlap.engine.rows;

import io.overlap.engine.CountedEntries;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Finds what became of the rows that only one of two sides has. An entry is {@code | the key's
 * length, a varint | key | row |}, so entries are equal if their rows are, and sorting them brings
 * those of a key together.
 */
public final class RowChanges {
  /** What became of a row. */
  public enum Change {
    ADDED,
    REMOVED,
    /** The next row of the batch is its {@link #AFTER}. */
    BEFORE,
    AFTER;

    /** The state of such a row in a result, which is its index in {@link #values}. */
    @SuppressWarnings("EnumOrdinal")
    public int state() {
      return ordinal();
    }
  }

  private RowChanges() {}

  /** Routes entries by their key, and those with none by their row. */
  public static KeyBlocks.Router byKey(long seed, int bucketCount) {
    KeyBlocks.Router byHash = KeyBlocks.byHash(KeyHash.FAST, seed, bucketCount);
    return (entries, buckets) -> {
      var keys = new KeyBatch();
      keys.borrow(entries.bytes());
      for (int i = 0; i < entries.size(); i++) {
        int length = (int) Varints.get(entries.bytes(), entries.offset(i));
        keys.addSlice(
            entries.offset(i), length == 0 ? entries.length(i) : Varints.bytesOf(length) + length);
      }
      byHash.route(keys, buckets);
    };
  }

  /**
   * The rows of {@code sorted} {@link CountedEntries}, each as often as it counts. A count is
   * positive if the first side has the row more often. A key with exactly one row on each side has
   * changed. A missing key pairs with nothing.
   */
  public static JavaRDD<RowBatch> pair(JavaRDD<KeyBatch> sorted) {
    return sorted.mapPartitions(batches -> Tasks.iterate(new Pairing(batches)));
  }

  /** Adds one of {@code entries} to {@code out}, with another key. */
  public static void addWithKey(KeyBatch entries, int index, byte[] key, KeyBatch out) {
    int oldKeyBytes = (int) Varints.get(entries.bytes(), entries.offset(index));
    int row = Varints.endOf(entries.bytes(), entries.offset(index)) + oldKeyBytes;
    int rowBytes = entries.offset(index) + entries.length(index) - row;
    int start = out.addBlank(Varints.bytesOf(key.length) + key.length + rowBytes);
    int at = Varints.put(key.length, out.bytes(), start);
    System.arraycopy(key, 0, out.bytes(), at, key.length);
    System.arraycopy(entries.bytes(), row, out.bytes(), at + key.length, rowBytes);
  }

  private static final class Entry {
    final byte[] bytes;
    final int keyStart;
    final int rowStart;
    final long count;
    long copiesGiven;

    Entry(byte[] bytes) {
      this.bytes = bytes;
      keyStart = Varints.endOf(bytes, 0);
      rowStart = keyStart + (int) Varints.get(bytes, 0);
      count = Words.getLong(bytes, bytes.length - Long.BYTES);
    }

    boolean sharesKeyWith(@Nullable Entry other) {
      return other != null
          && rowStart > keyStart
          && Arrays.equals(bytes, 0, rowStart, other.bytes, 0, other.rowStart);
    }

    void addTo(RowBatch out, Change change) {
      out.rows().setState(out.size(), change.state());
      out.keys().addCopy(bytes, keyStart, rowStart - keyStart);
      out.rows().addCopy(bytes, rowStart, bytes.length - Long.BYTES - rowStart);
    }
  }

  /** Looks at four entries at a time, however many a key has. */
  private static final class Pairing implements Tasks.Producer<RowBatch> {
    private final Iterator<KeyBatch> batches;
    private final RowBatch out = new RowBatch();
    private KeyBatch batch = new KeyBatch();
    private int size;
    private int index;
    private @Nullable Entry previous;
    private @Nullable Entry current;
    private @Nullable Entry second;
    private @Nullable Entry third;

    Pairing(Iterator<KeyBatch> batches) {
      this.batches = batches;
      advance();
      advance();
      advance();
    }

    @Override
    public @Nullable RowBatch next() {
      out.keys().clear();
      out.rows().clear();
      while (current != null && out.size() < KeyBatch.CAPACITY - 1 && !out.rows().isFull()) {
        add(current, second);
      }
      return out.size() == 0 ? null : out;
    }

    private void add(Entry entry, @Nullable Entry next) {
      if (next != null
          && entry.sharesKeyWith(next)
          && !entry.sharesKeyWith(previous)
          && !entry.sharesKeyWith(third)
          && Math.abs(entry.count) == 1
          && next.count == -entry.count) {
        (entry.count > 0 ? entry : next).addTo(out, Change.BEFORE);
        (entry.count > 0 ? next : entry).addTo(out, Change.AFTER);
        advance();
        advance();
      } else {
        entry.addTo(out, entry.count > 0 ? Change.REMOVED : Change.ADDED);
        if (++entry.copiesGiven == Math.abs(entry.count)) {
          advance();
        }
      }
    }

    private void advance() {
      while (index == size && batches.hasNext()) {
        batch = batches.next();
        size = batch.size();
        index = 0;
      }
      previous = current;
      current = second;
      second = third;
      third = index < size ? new Entry(batch.copyOf(index++)) : null;
    }
  }
}
