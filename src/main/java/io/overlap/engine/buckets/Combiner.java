package io.overlap.engine.buckets;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.KeySet;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Merges the counts of a map task's frequent keys, so that no bucket receives all rows of a hot
 * key. Only a key whose hash was seen recently goes into the set. All others pass at the cost of
 * that one check.
 */
final class Combiner implements Tasks.Producer<KeyBatch> {
  // Both structures fit a core's second-level cache.
  private static final int RECENT_HASHES = 1 << 16;
  private static final long SET_BYTES = 2 << 20;
  // A hot key repeats in every batch. After one in which hardly any key did, this many pass
  // unchecked.
  private static final int BATCHES_SKIPPED = 7;

  private final Iterator<KeyBatch> batches;
  private final Selection selection;
  private final int state;
  private final long seed;
  private final KeySet set;
  private final TaskMemory firstKeysMemory = TaskMemory.open(FirstKeys.mostBytes());
  private final FirstKeys firstKeys = new FirstKeys(firstKeysMemory);
  private final int[] recent = new int[RECENT_HASHES];
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final KeyBatch repeated = new KeyBatch();
  private int firstNotAdded;
  private KeySet.@Nullable Cursor flushing;
  private int batchesToSkip;
  private boolean hasEnded;

  private Combiner(Iterator<KeyBatch> batches, Selection selection, int side, long seed) {
    this.batches = batches;
    this.selection = selection;
    this.seed = seed;
    state = selection.stateOf(side);
    set = new KeySet(selection, KeyHash.FAST, seed, TaskMemory.open(SET_BYTES));
  }

  /** The keys of one side with counts, whose totals are the same in every attempt. */
  static JavaRDD<KeyBatch> over(JavaRDD<KeyBatch> keys, Selection selection, int side, long seed) {
    return keys.mapPartitions(
        batches -> Tasks.iterate(new Combiner(batches, selection, side, seed)));
  }

  @Override
  public @Nullable KeyBatch next() {
    while (true) {
      if (flushing != null) {
        KeyBatch merged = flushing.next();
        if (merged != null) {
          return merged;
        }
        flushing = null;
        set.clear();
      }
      if (hasEnded) {
        KeyBatch counted = firstKeys.drain(repeated);
        if (counted == null) {
          set.close();
          firstKeysMemory.close();
        }
        return counted;
      }
      // These are slices of the last batch, so they are added before the next is asked for.
      firstNotAdded = set.addAll(repeated, firstNotAdded);
      if (firstNotAdded == repeated.size() && batches.hasNext()) {
        return withoutRepeated(batches.next());
      }
      hasEnded = firstNotAdded == repeated.size();
      flushing = set.contents().get(state - 1);
    }
  }

  private KeyBatch withoutRepeated(KeyBatch keys) {
    if (!selection.takesGivenCounts()) {
      firstKeys.absorb(keys);
      Arrays.fill(keys.withCounts(), 0, keys.size(), 1);
    }
    repeated.borrow(keys.bytes());
    firstNotAdded = 0;
    if (batchesToSkip > 0) {
      batchesToSkip--;
      return keys;
    }
    KeyHash.FAST.hash(keys, seed, hashes);
    long[] counts = repeated.withCounts();
    int passed = 0;
    for (int i = 0; i < keys.size(); i++) {
      int slot = (int) hashes[i] & (RECENT_HASHES - 1);
      int tag = (int) (hashes[i] >>> Integer.SIZE);
      if (recent[slot] == tag) {
        counts[repeated.size()] = keys.counts()[i];
        repeated.setState(repeated.size(), state);
        repeated.addSlice(keys.offset(i), keys.length(i));
      } else {
        recent[slot] = tag;
        keys.move(i, passed++);
      }
    }
    keys.truncate(passed);
    batchesToSkip = repeated.size() <= 1 ? BATCHES_SKIPPED : 0;
    return keys;
  }
}
