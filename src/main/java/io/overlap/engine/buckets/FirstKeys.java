package io.overlap.engine.buckets;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.MemoryBudget;
import io.overlap.kernel.keys.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Combiner}'s shortcut for a task with few distinct keys: it counts the first keys that
 * the task reads, at a fraction of a {@code KeySet}'s cost. It never evicts a key, and stops
 * looking once it is full and most keys are not in it. Without it, the engine is slower on such
 * input than Spark's partial aggregate.
 */
final class FirstKeys {
  private static final int SLOT_BITS = 17;
  private static final int MAX_KEYS = 1 << (SLOT_BITS - 1);
  private static final int MAX_BYTES = 4 << 20;
  private static final int FIRST_BYTES = 4 << 10;
  private static final int MAX_PROBES = 8;
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  // An entry: | count, 8 bytes | length, 8 bytes | key, filled with zeros to whole words |. A slot
  // holds where its entry's key starts, so 0 marks a free slot.
  private static final int HEADER_BYTES = 2 * Long.BYTES;

  private final MemoryBudget budget;
  private final int[] slots = new int[1 << SLOT_BITS];
  private byte[] entries = new byte[FIRST_BYTES];
  private int usedBytes;
  private int size;
  private boolean isFull;
  private boolean hasStopped;
  private int drainedBytes;

  FirstKeys(MemoryBudget budget) {
    this.budget = budget;
    budget.reserve((long) slots.length * Integer.BYTES + FIRST_BYTES);
  }

  /** The most that its budget needs to allow. */
  static long mostBytes() {
    return ((long) Integer.BYTES << SLOT_BITS) + 2L * MAX_BYTES;
  }

  /** Counts each key once and drops it from the batch, if the key is here or there is room. */
  void absorb(KeyBatch keys) {
    if (hasStopped) {
      return;
    }
    int passed = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (!count(keys.bytes(), keys.offset(i), keys.length(i))) {
        keys.move(i, passed++);
      }
    }
    hasStopped = isFull && passed > keys.size() / 4 * 3;
    keys.truncate(passed);
  }

  /** After the last {@link #absorb}: the next keys with their counts, or null at the end. */
  @Nullable KeyBatch drain(KeyBatch keys) {
    keys.borrow(entries);
    long[] counts = keys.withCounts();
    while (drainedBytes < usedBytes && !keys.isFull()) {
      int length = (int) Words.getLong(entries, drainedBytes + Long.BYTES);
      counts[keys.size()] = Words.getLong(entries, drainedBytes);
      keys.addSlice(drainedBytes + HEADER_BYTES, length);
      drainedBytes += entryBytes(length);
    }
    return keys.size() == 0 ? null : keys;
  }

  private boolean count(byte[] bytes, int start, int length) {
    int end = start + length;
    long first = word(bytes, start, end);
    long hash = (first + length) * GOLDEN_GAMMA;
    for (int at = start + Long.BYTES; at < end; at += Long.BYTES) {
      hash = (Long.rotateLeft(hash, Integer.SIZE) ^ word(bytes, at, end)) * GOLDEN_GAMMA;
    }
    int home =
        (int) (((hash ^ (hash >>> Integer.SIZE)) * GOLDEN_GAMMA) >>> (Long.SIZE - SLOT_BITS));
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = (home + probe) & (slots.length - 1);
      int key = slots[slot];
      if (key == 0) {
        return insert(slot, bytes, start, length);
      }
      if (Words.getLong(entries, key) == first && hasRest(key, bytes, start, length)) {
        Words.putLong(entries, key - HEADER_BYTES, Words.getLong(entries, key - HEADER_BYTES) + 1);
        return true;
      }
    }
    return false;
  }

  private boolean hasRest(int key, byte[] bytes, int start, int length) {
    boolean isEqual = Words.getLong(entries, key - Long.BYTES) == length;
    for (int at = Long.BYTES; isEqual && at < length; at += Long.BYTES) {
      isEqual = Words.getLong(entries, key + at) == word(bytes, start + at, start + length);
    }
    return isEqual;
  }

  private boolean insert(int slot, byte[] bytes, int start, int length) {
    isFull |= size == MAX_KEYS || length > MAX_BYTES || !makeRoom(usedBytes + entryBytes(length));
    if (isFull) {
      return false;
    }
    Words.putLong(entries, usedBytes, 1);
    Words.putLong(entries, usedBytes + Long.BYTES, length);
    System.arraycopy(bytes, start, entries, usedBytes + HEADER_BYTES, length);
    slots[slot] = usedBytes + HEADER_BYTES;
    usedBytes += entryBytes(length);
    size++;
    return true;
  }

  private boolean makeRoom(int bytes) {
    while (bytes > entries.length) {
      if (entries.length == MAX_BYTES || !budget.tryReserve(2L * entries.length)) {
        return false;
      }
      entries = Arrays.copyOf(entries, 2 * entries.length);
      budget.release(entries.length / 2);
    }
    return true;
  }

  // An empty key has a word too.
  private static int entryBytes(int length) {
    return HEADER_BYTES + (Math.max(1, length) + Long.BYTES - 1) / Long.BYTES * Long.BYTES;
  }

  /** Up to eight bytes of a key, filled with zeros. */
  private static long word(byte[] bytes, int at, int endExclusive) {
    if (at == endExclusive || at > bytes.length - Long.BYTES) {
      return Long.reverseBytes(Words.prefix(bytes, at, endExclusive));
    }
    int unused = Math.max(0, at + Long.BYTES - endExclusive);
    return Words.getLong(bytes, at) & (-1L >>> (Byte.SIZE * unused));
  }
}
