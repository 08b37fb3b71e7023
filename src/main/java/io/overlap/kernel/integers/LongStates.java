package io.overlap.kernel.integers;

import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.ValueBatch;

/**
 * An open-addressing table of values and their {@link Selection} states. It never grows, so that it
 * stays in the cache; the caller splits what does not fit.
 */
public final class LongStates {
  private static final int SLOT_BYTES = 2 * Long.BYTES;
  private static final int MIN_SLOTS = 2 * ValueBatch.CAPACITY;
  private static final int MAX_SLOTS = 1 << 17;

  private final Selection selection;
  // One slot: | value | state |, so that a probe touches one cache line. No state is 0, which marks
  // a free slot. At most half of the slots in use are taken.
  private final long[] slots;
  private int usedSlots;
  private long seed;
  private int size;
  private int drained;

  /**
   * A table of about {@code mostBytes} or fewer, on which {@link #restart} must be called before
   * use.
   */
  public LongStates(Selection selection, long mostBytes) {
    this.selection = selection;
    long fitting = Math.max(MIN_SLOTS, Math.min(MAX_SLOTS, mostBytes / SLOT_BYTES));
    slots = new long[2 * Integer.highestOneBit((int) fitting)];
  }

  public long bytes() {
    return (long) slots.length * Long.BYTES;
  }

  /**
   * Prepares a drained table for up to {@code values} values, or as many as fit. Values that {@link
   * #partOf} put in one part need a new seed to be split again.
   */
  public void restart(long values, long newSeed) {
    long wanted = Long.highestOneBit(Math.max(1, 4 * values - 1));
    usedSlots = (int) Math.min(slots.length / 2, Math.max(2, wanted));
    seed = newSeed;
    size = 0;
    drained = 0;
  }

  /**
   * Which of {@code parts} a value belongs to, using other hash bits than those that pick its slot.
   */
  public int partOf(long value, int parts) {
    return (int) (((hash(value) >>> 32) * parts) >>> 32);
  }

  /** Merges each value's state into the table. Returns false, adding none, if they may not fit. */
  public boolean tryAdd(ValueBatch batch) {
    if (size + batch.size() > usedSlots / 2) {
      return false;
    }
    int mask = 2 * usedSlots - 2;
    for (int i = 0; i < batch.size(); i++) {
      long value = batch.values()[i];
      int slot = (int) hash(value) & mask;
      while (slots[slot + 1] != 0 && slots[slot] != value) {
        slot = (slot + 2) & mask;
      }
      int old = (int) slots[slot + 1];
      size += old == 0 ? 1 : 0;
      slots[slot] = value;
      slots[slot + 1] = selection.merge(old, batch.states()[i]);
    }
    return true;
  }

  /**
   * Moves the next values and their states into {@code batch}, and returns false if none is left.
   */
  public boolean drainTo(ValueBatch batch) {
    int count = 0;
    int slot = drained;
    for (; slot < 2 * usedSlots && count < ValueBatch.CAPACITY; slot += 2) {
      int state = (int) slots[slot + 1];
      slots[slot + 1] = 0;
      batch.values()[count] = slots[slot];
      batch.states()[count] = state;
      count += (state | -state) >>> 31;
    }
    drained = slot;
    batch.setSize(count);
    return count > 0;
  }

  private long hash(long value) {
    return mix(value + seed);
  }

  /** Stafford's "Mix13" finalizer. */
  static long mix(long value) {
    long mixed = (value ^ value >>> 30) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
    return mixed ^ mixed >>> 31;
  }
}
