package io.overlap.engine.rows;

import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.task.Readings;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.apache.spark.api.java.JavaRDD;

/**
 * Divides rows by their keys without moving a row. The keys are read first, each with the index of
 * its row in its partition. The indexes of those that match are shuffled back to that partition,
 * and choose among the rows as these are read.
 */
public final class RowMarks {
  private static final long ORDER_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private final Run run;
  private final RowSide side;
  private final Optional<JavaRDD<RowBatch>> bareRows;
  private final Readings orders;
  private final Readings rowCounts;

  /** The rows, with a mark on each whose key matched. Each method reads the rows anew. */
  public final class Marked {
    private final JavaRDD<Block> returned;

    private Marked(JavaRDD<Block> returned) {
      this.returned = returned;
    }

    /** The side's rows that matched, or else the others. */
    public JavaRDD<RowBatch> batches(boolean matching) {
      return inPartitionsOfKeys(number(bareRows.orElseGet(side.rows()), RowBatch::keys))
          .zipPartitions(returned, (all, blocks) -> choose(all, indexes(blocks), matching));
    }

    /**
     * The {@link #batches} for a caller that cannot check the run's readings before the rows are
     * used. It computes the marks now, and a task fails at its end if its keys came in another
     * order.
     */
    public JavaRDD<RowBatch> checkedBatches(boolean matching) {
      run.step("Looking up keys", () -> BlockShuffle.write(returned));
      orders.pinLatest();
      return batches(matching);
    }

    /**
     * The {@code rows} that matched or, if not {@code matching}, the others. {@code rows} must be
     * the side's rows in another form. Only their number is checked, not their order.
     */
    public <T> JavaRDD<T> each(JavaRDD<T> rows, boolean matching) {
      Readings counts = rowCounts;
      return inPartitionsOfKeys(rows)
          .zipPartitions(
              returned, (all, blocks) -> List.of(Map.entry(all, indexes(blocks))).iterator())
          .mapPartitionsWithIndex(
              (partition, one) -> {
                Map.Entry<Iterator<T>, BitSet> both = one.next();
                return chooseEach(
                    both.getKey(),
                    both.getValue(),
                    matching,
                    count -> counts.record(partition, count));
              },
              false);
    }

    private <T> JavaRDD<T> inPartitionsOfKeys(JavaRDD<T> rows) {
      if (rows.getNumPartitions() != returned.getNumPartitions()) {
        throw new IllegalStateException("Rows and their keys were read in different splits");
      }
      return rows;
    }
  }

  public RowMarks(Run run, RowSide side) {
    this.run = run;
    this.side = side;
    bareRows = side.bareRows().get();
    orders = run.newReadings("An input");
    rowCounts = run.newReadings("An input");
  }

  /** The stage for marks that are made in the partitions of their {@code rows}, and stay there. */
  public static Stage marking(Side rows) {
    return Stage.of(Stage.ROW_INDEXES, rows.read());
  }

  /** The last stage of a plan for {@code rows}. */
  public static Stage choosing(Side rows) {
    return Stage.of("Read the rows, and choose among them by index", rows.read());
  }

  /** The keys that are not missing, each with its {@link KeyBatch#rowIndex}. */
  public JavaRDD<KeyBatch> numberedKeys() {
    return numberedRows().map(KeyBatch::dropEmpty);
  }

  /** The key of each row with its {@link KeyBatch#rowIndex}; an empty one where it is missing. */
  public JavaRDD<KeyBatch> numberedRows() {
    return number(side.keyOfEachRow().get(), keys -> keys);
  }

  /** The marks for all of {@code numbered}, which are still in the partitions of their rows. */
  public static JavaRDD<Block> marksOf(JavaRDD<KeyBatch> numbered) {
    return numbered.mapPartitionsWithIndex(
        (partition, batches) -> Tasks.map(batches, keys -> marks(partition, keys)), false);
  }

  /** A block of the row indexes of {@code keys}, addressed to the partition of their rows. */
  static Block marks(int partition, KeyBatch keys) {
    byte[] indexes = new byte[keys.size() * Integer.BYTES];
    for (int i = 0; i < keys.size(); i++) {
      Words.putInt(indexes, i * Integer.BYTES, keys.rowIndex(i));
    }

    return new Block(partition, indexes);
  }

  /** Shuffles {@code marks} back to the partitions of their rows. */
  public Marked apply(JavaRDD<Block> marks) {
    int partitions = side.keyOfEachRow().get().getNumPartitions();
    return new Marked(
        BlockShuffle.shuffle(
            run, Stage.ROW_INDEXES, marks.filter(block -> block.bytes().length > 0), partitions));
  }

  private interface KeysOf<B> extends Function<B, KeyBatch>, Serializable {}

  /** Gives each key its row's index, and records a checksum of their sequence. */
  private <B> JavaRDD<B> number(JavaRDD<B> batches, KeysOf<B> keysOf) {
    Readings checksums = orders;
    Readings counts = rowCounts;
    long seed = run.hashSeed();
    boolean hashesKeys = bareRows.isEmpty();
    return batches.mapPartitionsWithIndex(
        (partition, all) -> {
          var sequence = new Sequence(seed, hashesKeys);
          return Tasks.iterate(
              () -> {
                if (!all.hasNext()) {
                  checksums.record(partition, sequence.checksum);
                  counts.record(partition, sequence.rowIndex);
                  return null;
                }
                B batch = all.next();
                sequence.number(keysOf.apply(batch));
                return batch;
              });
        },
        false);
  }

  private static BitSet indexes(Iterator<Block> blocks) {

    var marks = new BitSet();
    blocks.forEachRemaining(
        block -> {
          for (int at = 0; at < block.bytes().length; at += Integer.BYTES) {
            marks.set(Words.getInt(block.bytes(), at));
          }
        });
    return marks;
  }

  private static <T> Iterator<T> chooseEach(
      Iterator<T> rows, BitSet marks, boolean takesMarked, IntConsumer atEnd) {
    int[] index = {0};
    return Tasks.iterate(
        () -> {
          while (rows.hasNext()) {
            T row = rows.next();
            if (marks.get(index[0]++) == takesMarked) {
              return row;
            }
          }
          atEnd.accept(index[0]);
          return null;
        });
  }

  private static Iterator<RowBatch> choose(
      Iterator<RowBatch> rows, BitSet marks, boolean takesMarked) {
    return Tasks.iterate(
        () -> {
          if (!rows.hasNext()) {
            return null;
          }
          RowBatch batch = rows.next();
          int taken = 0;
          for (int i = 0; i < batch.size(); i++) {
            if (marks.get(batch.keys().rowIndex(i)) == takesMarked) {
              batch.keys().move(i, taken);
              batch.rows().move(i, taken++);
            }
          }
          batch.keys().truncate(taken);
          batch.rows().truncate(taken);
          return batch;
        });
  }

  private static final class Sequence {
    private final long[] hashes = new long[KeyBatch.CAPACITY];
    private final long seed;
    private final boolean hashesKeys;
    int rowIndex;
    long checksum;

    Sequence(long seed, boolean hashesKeys) {
      this.seed = seed;
      this.hashesKeys = hashesKeys;
    }

    void number(KeyBatch keys) {
      if (rowIndex > Integer.MAX_VALUE - keys.size()) {
        throw new UsageException(
            "--rows takes at most 2 billion rows from a file that cannot be split. Divide it.");
      }
      if (hashesKeys) {
        KeyHash.FAST.hash(keys, seed, hashes);
      }
      for (int i = 0; i < keys.size(); i++) {
        keys.setRowIndex(i, rowIndex++);
        checksum = checksum * ORDER_MULTIPLIER + hashes[i];
      }
    }
  }
}
