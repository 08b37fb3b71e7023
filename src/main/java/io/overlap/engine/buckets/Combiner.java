package io.overlap.engine.buckets;

import io.overlap.kernel.keys.HeldRank;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.MemoryBudget;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Merges the counts of a map task's frequent keys, so that no bucket receives all rows of a hot
 * key. At first its table takes every key, as Spark's partial aggregate does, and it grows while
 * keys repeat often enough. Once the table is full and of little use, it is emptied, and from then
 * on takes only a key whose hash was seen recently.
 */
public final class Combiner {
  private static final int FIRST_SLOTS = 1 << 12;
  private static final int FIRST_BYTES = 4 << 10;
  private static final int MAX_PROBES = 12;
  private static final int RECENT_HASHES = 1 << 16;
  private static final int CACHED_KEYS = 1 << 14;
  private static final long JOB_BUDGET_BYTES = 12 << 20;
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  // The table grows to this size whether keys repeat or not, since they may come in a cycle. Past
  // that, they must have repeated as often as a random choice among MOST_DISTINCT_KEYS does.
  private static final int TRIAL_KEYS = 1 << 18;
  private static final int TRIAL_BYTES = 16 << 20;
  private static final long MOST_DISTINCT_KEYS = 2_000_000;

  // A hot key repeats in every batch. After one in which hardly any key did, this many pass
  // unchecked.
  private static final int BATCHES_SKIPPED = 7;

  // An entry: | count, 8 bytes | length, 8 bytes | key, filled with zeros to whole words | any
  // HeldRank |. A slot holds where its entry's key starts, so 0 marks a free slot.
  private static final int HEADER_BYTES = 2 * Long.BYTES;

  private final Selection selection;
  private final MemoryBudget memory;
  private final int[] recent = new int[RECENT_HASHES];
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final int[] loaded = new int[KeyBatch.CAPACITY];
  private final KeyBatch merged = new KeyBatch();
  private int[] slots = new int[FIRST_SLOTS];
  private byte[] entries = new byte[FIRST_BYTES];
  private int usedBytes;
  private int size;
  private long merges;
  private boolean isFull;
  private boolean takesEveryKey;
  private boolean mustDrain;
  private int drainedBytes;
  private int batchesToSkip;

  // Of the current batch: the keys that the table did not take, and whose hash was seen recently.
  private int repeats;

  public Combiner(Selection selection, MemoryBudget memory) {
    this.selection = selection;
    this.memory = memory;
    // The keys of a difference are whole rows, which seldom repeat.
    takesEveryKey = selection.kind() != Selection.Kind.REGIONS;
    memory.reserve((long) recent.length * Integer.BYTES + tableBytes());
  }

  /**
   * One side's keys with counts, frequent keys merged. A key's counts have the same sum in every
   * attempt.
   */
  static JavaRDD<KeyBatch> over(JavaRDD<KeyBatch> keys, Selection selection) {
    return keys.mapPartitions(
        batches -> {
          TaskMemory memory = TaskMemory.open(JOB_BUDGET_BYTES);
          var combiner = new Combiner(selection, memory);
          return Tasks.iterate(
              () -> {
                KeyBatch held = combiner.mustDrain || !batches.hasNext() ? combiner.drain() : null;
                if (held == null && !batches.hasNext()) {
                  memory.close();
                  return null;
                }
                return held == null ? combiner.absorb(batches.next()) : held;
              });
        });
  }

  /** Drops the keys that the table takes from the batch. */
  public KeyBatch absorb(KeyBatch keys) {
    long[] counts = keys.withCounts();
    if (!selection.takesGivenCounts()) {
      Arrays.fill(counts, 0, keys.size(), 1);
    }
    if (batchesToSkip > 0) {
      batchesToSkip--;
      return keys;
    }
    hashAndPrefetch(keys);
    repeats = 0;
    int passed = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (!merge(keys, i)) {
        keys.move(i, passed++);
      }
    }
    int taken = keys.size() - passed;
    mustDrain = isFull && (taken < keys.size() / 4 || taken < repeats);
    batchesToSkip = !takesEveryKey && taken + repeats <= 1 ? BATCHES_SKIPPED : 0;
    keys.truncate(passed);
    return keys;
  }

  /** Counts one more occurrence of a key if a table that is in the cache holds it, and says so. */
  public boolean absorbIfHeld(byte[] bytes, int start, int length) {
    if (size > CACHED_KEYS || batchesToSkip > 0) {
      return false;
    }
    int slot = slotOf(hash(bytes, start, length), bytes, start, length);
    if (slot < 0 || slots[slot] == 0) {
      return false;
    }
    int entry = slots[slot] - HEADER_BYTES;
    Words.putLong(entries, entry, Words.getLong(entries, entry) + 1);
    return true;
  }

  /** Whether the table must be {@linkplain #drain drained} before it absorbs more. */
  public boolean mustDrain() {
    return mustDrain;
  }

  /** The next keys of the table, or null once it is empty. */
  public @Nullable KeyBatch drain() {
    if (drainedBytes == usedBytes) {
      clear();
      return null;
    }
    merged.borrow(entries);
    long[] counts = merged.withCounts();
    while (drainedBytes < usedBytes && !merged.isFull()) {
      int length = (int) Words.getLong(entries, drainedBytes + Long.BYTES);
      counts[merged.size()] = Words.getLong(entries, drainedBytes);
      merged.addSlice(drainedBytes + HEADER_BYTES, length);
      drainedBytes += entryBytes(length);
      if (selection.hasRanks()) {
        HeldRank.lend(entries, drainedBytes, merged, merged.size() - 1);
        drainedBytes += HeldRank.bytesAt(entries, drainedBytes);
      }
    }
    return merged;
  }

  private void clear() {
    memory.release(tableBytes());
    slots = new int[FIRST_SLOTS];
    entries = new byte[FIRST_BYTES];
    memory.reserve(tableBytes());
    usedBytes = 0;
    drainedBytes = 0;
    size = 0;
    merges = 0;
    isFull = false;
    mustDrain = false;
    takesEveryKey = false;
  }

  private long tableBytes() {
    return (long) slots.length * Integer.BYTES + entries.length;
  }

  // These loads do not depend on each other, so their cache misses overlap.
  private void hashAndPrefetch(KeyBatch keys) {
    for (int i = 0; i < keys.size(); i++) {
      hashes[i] = hash(keys.bytes(), keys.offset(i), keys.length(i));
    }
    if (size > CACHED_KEYS) {
      for (int i = 0; i < keys.size(); i++) {
        loaded[i] = slots[homeSlot(hashes[i])];
      }
      for (int i = 0; i < keys.size(); i++) {
        loaded[i] = entries[loaded[i]] + entries[Math.max(0, loaded[i] - HEADER_BYTES)];
      }
    }
  }

  private static long hash(byte[] bytes, int start, int length) {
    int end = start + length;
    long hash = (word(bytes, start, end) + length) * GOLDEN_GAMMA;
    for (int at = start + Long.BYTES; at < end; at += Long.BYTES) {
      hash = (Long.rotateLeft(hash, Integer.SIZE) ^ word(bytes, at, end)) * GOLDEN_GAMMA;
    }
    return (hash ^ (hash >>> Integer.SIZE)) * GOLDEN_GAMMA;
  }

  private int homeSlot(long hash) {
    return (int) (((hash >>> Integer.SIZE) * slots.length) >>> Integer.SIZE);
  }

  /** The slot that holds the key, or else a free one for it, or else -1. */
  private int slotOf(long hash, byte[] bytes, int start, int length) {
    long first = word(bytes, start, start + length);
    int home = homeSlot(hash);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = (home + probe) & (slots.length - 1);
      int key = slots[slot];
      if (key == 0
          || (Words.getLong(entries, key) == first && hasRest(key, bytes, start, length))) {
        return slot;
      }
    }
    return -1;
  }

  private boolean merge(KeyBatch keys, int index) {
    int slot = slotOf(hashes[index], keys.bytes(), keys.offset(index), keys.length(index));
    if (slot < 0) {
      return false;
    }
    return slots[slot] == 0
        ? admits(hashes[index]) && insert(slot, keys, index)
        : mergeInto(slot, keys, index);
  }

  private boolean mergeInto(int slot, KeyBatch keys, int index) {
    merges++;
    int entry = slots[slot] - HEADER_BYTES;
    int rank = entry + entryBytes(keys.length(index));
    if (selection.hasRanks() && !selection.isOfDigests()) {
      // If the new rank wins and does not fit, it gets a new entry. The old entry is still drained,
      // and the bucket's reducer discards it.
      boolean isTaken =
          HeldRank.merge(selection, entries, entry, rank, keys, index) || insert(slot, keys, index);
      repeats += isTaken ? 0 : 1;
      return isTaken;
    }
    if (selection.hasRanks()) {
      HeldRank.keepLowest(entries, rank, keys, index);
    }
    long held = Words.getLong(entries, entry);
    Words.putLong(entries, entry, selection.mergeCounts(held, keys.counts()[index]));
    return true;
  }

  private boolean admits(long hash) {
    if (takesEveryKey && !isFull) {
      return true;
    }
    int slot = (int) (hash >>> Integer.SIZE) & (RECENT_HASHES - 1);
    boolean isRepeat = recent[slot] == (int) hash;
    recent[slot] = (int) hash;
    repeats += isRepeat ? 1 : 0;
    return isRepeat;
  }

  private boolean hasRest(int key, byte[] bytes, int start, int length) {
    boolean isEqual = Words.getLong(entries, key - Long.BYTES) == length;
    for (int at = Long.BYTES; isEqual && at < length; at += Long.BYTES) {
      isEqual = Words.getLong(entries, key + at) == word(bytes, start + at, start + length);
    }
    return isEqual;
  }

  private boolean insert(int slot, KeyBatch keys, int index) {
    int length = keys.length(index);
    int bytes = entryBytes(length) + (selection.hasRanks() ? HeldRank.bytesFor(keys, index) : 0);
    isFull = isFull || !makeRoom((long) usedBytes + bytes);
    if (isFull) {
      return false;
    }
    Words.putLong(entries, usedBytes, keys.counts()[index]);
    Words.putLong(entries, usedBytes + Long.BYTES, length);
    System.arraycopy(keys.bytes(), keys.offset(index), entries, usedBytes + HEADER_BYTES, length);
    if (selection.hasRanks()) {
      HeldRank.put(entries, usedBytes + entryBytes(length), keys, index);
    }
    slots[slot] = usedBytes + HEADER_BYTES;
    usedBytes += bytes;
    isFull = ++size == slots.length / 2 && !growSlots();
    return true;
  }

  private boolean makeRoom(long bytes) {
    while (bytes > entries.length) {
      if (!isWorthGrowing() || !memory.tryReserve(2L * entries.length)) {
        return false;
      }
      entries = Arrays.copyOf(entries, 2 * entries.length);
      memory.release(entries.length / 2);
    }
    return true;
  }

  private boolean growSlots() {
    long oldBytes = (long) slots.length * Integer.BYTES;
    if (!isWorthGrowing() || !memory.tryReserve(2 * oldBytes)) {
      return false;
    }
    slots = new int[2 * slots.length];
    memory.release(oldBytes);
    for (int entry = 0; entry < usedBytes; ) {
      int key = entry + HEADER_BYTES;
      int length = (int) Words.getLong(entries, entry + Long.BYTES);
      int slot = slotOf(hash(entries, key, length), entries, key, length);
      if (slot >= 0) {
        slots[slot] = key;
      }
      entry += entryBytes(length);
      entry += selection.hasRanks() ? HeldRank.bytesAt(entries, entry) : 0;
    }
    return true;
  }

  private boolean isWorthGrowing() {
    return (size < TRIAL_KEYS && entries.length < TRIAL_BYTES)
        || merges >= (long) size * size / (2 * MOST_DISTINCT_KEYS);
  }

  // A key takes whole 8-byte words, and at least one even if it is empty.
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
