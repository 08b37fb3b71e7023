package io.overlap.buckets;

import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.KeyHash;
import io.overlap.kernel.KeySet;
import io.overlap.kernel.KeyUnpacker;
import io.overlap.kernel.MemoryBudget;
import io.overlap.kernel.Selection;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Inside a task: as many of the keys in some blocks as fit a budget, to look other keys up in. */
final class MemberSet implements AutoCloseable {
  private final KeyUnpacker members;
  private final KeySet set;
  private final boolean[] found = new boolean[KeyBatch.CAPACITY];
  private @Nullable KeyBatch waiting;
  private int firstWaiting;

  MemberSet(Iterator<Block> blocks, long routingSeed, MemoryBudget budget) {
    members = new KeyUnpacker(blocks);
    set = new KeySet(Selection.union(), KeyHash.FAST, routingSeed + 1, budget);
    waiting = members.next();
  }

  /** Replaces the keys that it holds with the next that fit. */
  void loadNext() {
    set.clear();
    while (waiting != null) {
      firstWaiting = set.addAll(waiting, firstWaiting);
      if (firstWaiting < waiting.size()) {
        return;
      }
      waiting = members.next();
      firstWaiting = 0;
    }
  }

  /** Whether some members have not been loaded yet. */
  boolean hasMore() {
    return waiting != null;
  }

  /** For each key whether it is held, in an array that the next call overwrites. */
  boolean[] find(KeyBatch keys) {
    set.findAll(keys, found);
    return found;
  }

  @Override
  public void close() {
    set.close();
  }
}
