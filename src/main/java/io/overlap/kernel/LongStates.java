package io.overlap.kernel;

import java.util.Arrays;

/** An open-addressing table of values and their {@link Selection} states, within a budget. */
public final class LongStates implements AutoCloseable {
  private static final int FIRST_SLOTS = 2 * ValueBatch.CAPACITY;
  private static final int MAX_SLOTS = 1 << 28;
  // Up to this size, growing fourfold spares more copying than it wastes.
  private static final int SMALL_SLOTS = 1 << 17;

  private final Selection selection;
  private final MemoryBudget budget;
  private final long seed;
  private final int[] homes = new int[ValueBatch.CAPACITY];
  private final long[] seen = new long[ValueBatch.CAPACITY];
  // One slot: | value | state |, so that a probe touches one cache line. No state is 0, which marks
  // a free slot. At most half of the slots are taken.
  private long[] slots = new long[2 * FIRST_SLOTS];
  private int size;
  private int drained;

  /**
   * Values that come out of one table would crowd into one end of another with the same seed, so
   * every table needs its own.
   */
  public LongStates(Selection selection, MemoryBudget budget, long seed) {
    this.selection = selection;
    this.budget = budget;
    this.seed = seed;
    budget.reserve(bytes());
  }

  /** Which of {@code parts} a value belongs to, by other hash bits than place it in the table. */
  public int partOf(long value, int parts) {
    return (int) (((hash(value) >>> 32) * parts) >>> 32);
  }

  /** Merges each value's state into the table. Returns false, adding none, if they may not fit. */
  public boolean tryAdd(ValueBatch batch) {
    if (size + batch.size() > slots.length / 4 && !grow()) {
      return false;
    }
    long[] values = batch.values();
    // These reads depend on no branch, so their cache misses overlap.
    for (int i = 0; i < batch.size(); i++) {
      homes[i] = home(values[i]);
      seen[i] = slots[homes[i]];
    }
    for (int i = 0; i < batch.size(); i++) {
      int slot = find(values[i], homes[i]);
      int old = (int) slots[slot + 1];
      size += old == 0 ? 1 : 0;
      slots[slot] = values[i];
      slots[slot + 1] = selection.merge(old, batch.states()[i]);
    }
    return true;
  }

  /**
   * Fills {@code batch} with the next values and their states, in no order. Returns false once all
   * were given; nothing may be added until the table is then cleared.
   */
  public boolean drainTo(ValueBatch batch) {
    int count = 0;
    int slot = drained;
    for (; slot < slots.length && count < ValueBatch.CAPACITY; slot += 2) {
      int state = (int) slots[slot + 1];
      batch.values()[count] = slots[slot];
      batch.states()[count] = state;
      count += (state | -state) >>> 31;
    }
    drained = slot;
    batch.setSize(count);
    return count > 0;
  }

  public void clear() {
    Arrays.fill(slots, 0);
    size = 0;
    drained = 0;
  }

  @Override
  public void close() {
    budget.release(bytes());
    slots = new long[0];
  }

  private boolean grow() {
    long oldBytes = bytes();
    int factor = slots.length / 2 <= SMALL_SLOTS && budget.tryReserve(4 * oldBytes) ? 4 : 2;
    if (factor == 2 && (slots.length / 2 >= MAX_SLOTS || !budget.tryReserve(2 * oldBytes))) {
      return false;
    }
    long[] old = slots;
    slots = new long[factor * old.length];
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int to = find(old[from], home(old[from]));
        slots[to] = old[from];
        slots[to + 1] = old[from + 1];
      }
    }
    budget.release(oldBytes);
    return true;
  }

  private long bytes() {
    return (long) slots.length * Long.BYTES;
  }

  private int home(long value) {
    return 2 * (int) (((hash(value) & 0xFFFFFFFFL) * (slots.length / 2)) >>> 32);
  }

  /** The slot that holds {@code value}, or the free one where it belongs. */
  private int find(long value, int home) {
    int slot = home;
    while (slots[slot + 1] != 0 && slots[slot] != value) {
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  /** Stafford's "Mix13" finalizer. */
  private long hash(long value) {
    long mixed = value + seed;
    mixed = (mixed ^ mixed >>> 30) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
    return mixed ^ mixed >>> 31;
  }
}
