package io.overlap.engine.sort;

import io.overlap.engine.Result;
import io.overlap.engine.Runner;
import io.overlap.engine.Stage;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import java.util.PriorityQueue;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * The keys with the highest counts. Each task passes on only keys that can be among them, and one
 * task sorts those. No key goes to the driver.
 */
public final class TopKeys {
  private static final long MAX_HELD_BYTES = 8 << 20;
  private static final int OBJECT_BYTES = 32;

  private TopKeys() {}

  /**
   * The first {@code limit} of {@code counted}, by falling count and then in {@code order}, in one
   * partition.
   */
  public static JavaRDD<KeyBatch> of(Runner runner, Result counted, KeyOrder order, long limit) {
    Run run = runner.run();
    // One copy is shuffled, and the sort may spill another.
    int copies = 2 + run.scratch().waitingCopies();
    JavaRDD<KeyBatch> candidates =
        KeyBlocks.unpack(
            counted.blocks(
                copies,
                keys ->
                    KeyBlocks.pack(
                        run,
                        Partitions.coalesceInOrder(keys, run.capacity().leastTasks())
                            .mapPartitions(
                                batches -> Tasks.iterate(new Candidates(batches, order, limit))))));
    run.scratch().checkRoomFor(candidates, KeyBatch::lineBytes, copies);
    Stage toOne = stage(Stage.Read.ofPartitions(0, candidates.getNumPartitions()));
    return new SortedBuckets(runner.once(toOne), 1)
        .sort(candidates, (keys, allZero) -> {})
        .mapPartitions(entries -> first(entries, limit))
        .map(SortEntries::counted);
  }

  /** The stage that shuffles the tasks' {@code candidates}. */
  public static Stage stage(Stage.Read candidates) {
    return Stage.of(
        "Shuffle each task's most frequent keys to one task, and sort them",
        candidates,
        Stage.Shuffle.to(Stage.Target.OTHER, candidates.bytes(), 1, 1));
  }

  private static Iterator<KeyBatch> first(Iterator<KeyBatch> batches, long limit) {
    long[] left = {limit};
    return Tasks.iterate(
        () -> {
          if (left[0] == 0 || !batches.hasNext()) {
            return null;
          }
          KeyBatch keys = batches.next();
          keys.truncate((int) Math.min(keys.size(), left[0]));
          left[0] -= keys.size();
          return keys;
        });
  }

  /**
   * Holds a task's best entries. If those outgrow their memory, it passes them all on and starts
   * again.
   */
  private static final class Candidates implements Tasks.Producer<KeyBatch> {
    private final Iterator<KeyBatch> batches;
    private final KeyOrder order;
    private final long limit;
    private final SortEntries entries;
    private final PriorityQueue<byte[]> held =
        new PriorityQueue<>((one, other) -> Arrays.compareUnsigned(other, one));
    private final KeyBatch out = new KeyBatch();
    private final KeyBatch worst = new KeyBatch();
    private long heldBytes;
    private boolean isPassingOn;

    Candidates(Iterator<KeyBatch> batches, KeyOrder order, long limit) {
      this.batches = batches;
      this.order = order;
      this.limit = limit;
      entries = new SortEntries(order);
    }

    @Override
    public @Nullable KeyBatch next() {
      isPassingOn &= !held.isEmpty();
      while (!isPassingOn && heldBytes < MAX_HELD_BYTES && batches.hasNext()) {
        KeyBatch keys = batches.next();
        hold(entries.byCount(held.size() < limit ? keys : notPlainlyWorse(keys)));
      }
      isPassingOn = true;
      out.clear();
      while (!held.isEmpty() && !out.isFull()) {
        byte[] entry = removeWorst();
        out.addCopy(entry, 0, entry.length);
      }
      return out.size() == 0 ? null : out;
    }

    /**
     * Drops the keys that certainly rank below the worst one held, so that no entry is made for
     * them.
     */
    private KeyBatch notPlainlyWorse(KeyBatch keys) {
      worst.borrow(held.element());
      worst.addSlice(0, held.element().length);
      long leastCount = SortEntries.counted(worst).counts()[0];
      int kept = 0;
      for (int i = 0; i < keys.size(); i++) {
        long count = keys.counts()[i];
        if (count > leastCount || (count == leastCount && order.mayPrecede(keys, i, worst, 0))) {
          keys.move(i, kept++);
        }
      }
      keys.truncate(kept);
      return keys;
    }

    private void hold(KeyBatch more) {
      for (int i = 0; i < more.size(); i++) {
        held.add(more.copyOf(i));
        heldBytes += more.length(i) + OBJECT_BYTES;
        if (held.size() > limit) {
          removeWorst();
        }
      }
    }

    private byte[] removeWorst() {
      byte[] entry = held.remove();
      heldBytes -= entry.length + OBJECT_BYTES;
      return entry;
    }
  }
}
