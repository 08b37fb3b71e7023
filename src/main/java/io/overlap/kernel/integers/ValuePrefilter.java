package io.overlap.kernel.integers;

import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.keys.MemoryBudget;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * Holds a bucket's values of an intersect or a subtract, to drop those that cannot match before any
 * goes into a table. The Bloom filter of one bucket's side fits a core's cache, so a probe costs a
 * fraction of an insertion.
 */
public final class ValuePrefilter {
  // A value takes a long, and a byte of a filter.
  private static final int VALUE_BYTES = Long.BYTES + 1;
  private static final int LIST_OVERHEAD_BYTES = 32;

  private final Selection selection;
  private final MemoryBudget budget;
  private final List<Deque<long[]>> sides = new ArrayList<>();
  private final long[] hashes = new long[ValueBatch.CAPACITY];
  private final long[] loaded = new long[ValueBatch.CAPACITY];
  private final int[] hits = new int[ValueBatch.CAPACITY];
  private long heldBytes;

  /** A sieve that takes at most half of {@code budget}. */
  public ValuePrefilter(Selection selection, int sideCount, MemoryBudget budget) {
    this.selection = selection;
    this.budget = budget;
    while (sides.size() < sideCount) {
      sides.add(new ArrayDeque<>());
    }
  }

  /** Copies {@code values}, or returns false if there is no room for them. */
  public boolean tryHold(int side, ValueBatch values) {
    long bytes = bytesOf(values.size());
    if (heldBytes + bytes > budget.limitBytes() / 2 || !budget.tryReserve(bytes)) {
      return false;
    }
    heldBytes += bytes;
    sides.get(side).add(Arrays.copyOf(values.values(), values.size()));
    return true;
  }

  /** Drops values that cannot change the result. Every value of the bucket must be held. */
  public void dropNonMatching() {
    siftOthersBy(0);
    if (selection.kind() == Selection.Kind.INTERSECT && sides.size() > 1) {
      siftOthersBy(1);
    }
  }

  /** Passes every value, with its side, to {@code taker}, and frees its memory as it goes. */
  public void drainTo(ObjIntConsumer<ValueBatch> taker) {
    var batch = new ValueBatch();
    for (int side = 0; side < sides.size(); side++) {
      Deque<long[]> lists = sides.get(side);
      for (long[] list = lists.poll(); list != null; list = lists.poll()) {
        System.arraycopy(list, 0, batch.values(), 0, list.length);
        batch.setSize(list.length);
        release(bytesOf(list.length));
        taker.accept(batch, side);
      }
    }
  }

  private void siftOthersBy(int members) {
    FilterShard filter = filterOf(sides.get(members));
    long droppedValues = 0;
    for (int side = 0; side < sides.size(); side++) {
      Deque<long[]> lists = sides.get(side);
      for (int left = side == members ? 0 : lists.size(); left > 0; left--) {
        long[] list = lists.remove();
        long[] passed = passing(list, filter);
        droppedValues += list.length - passed.length;
        lists.add(passed);
      }
    }
    release(droppedValues * VALUE_BYTES);
  }

  private FilterShard filterOf(Deque<long[]> lists) {
    long values = lists.stream().mapToLong(list -> list.length).sum();
    FilterShard filter = FilterShard.empty(FilterShape.ofOneWordBlocks(values, 0), 0);
    for (long[] list : lists) {
      hash(list);
      filter.addAll(hashes, list.length, loaded);
    }
    return filter;
  }

  private long[] passing(long[] list, FilterShard filter) {
    hash(list);
    long[] passed = new long[filter.cellsPass(hashes, list.length, hits, loaded)];
    for (int i = 0; i < passed.length; i++) {
      passed[i] = list[hits[i]];
    }
    return passed;
  }

  private void hash(long[] list) {
    for (int i = 0; i < list.length; i++) {
      hashes[i] = LongStates.mix(list[i]);
    }
  }

  private void release(long bytes) {
    heldBytes -= bytes;
    budget.release(bytes);
  }

  private static long bytesOf(int values) {
    return (long) values * VALUE_BYTES + LIST_OVERHEAD_BYTES;
  }
}
