package io.overlap.engine.buckets;

import io.overlap.kernel.keys.HeldRank;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Merges the counts of a map task's frequent keys, so that no bucket receives all rows of a hot
 * key. At first its table takes every key, which makes a task with few distinct keys as fast as
 * Spark's partial aggregate. Once the table is full and of little use, it is emptied, and from then
 * on takes only a key whose hash was seen recently.
 */
final class Combiner implements Tasks.Producer<KeyBatch> {
  private static final int SLOT_BITS = 17;
  private static final int MAX_KEYS = 1 << (SLOT_BITS - 1);
  private static final int MAX_BYTES = 4 << 20;
  private static final int FIRST_BYTES = 4 << 10;
  private static final int MAX_PROBES = 8;
  private static final int RECENT_HASHES = 1 << 16;
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  // A hot key repeats in every batch. After one in which hardly any key did, this many pass
  // unchecked.
  private static final int BATCHES_SKIPPED = 7;

  // An entry: | count, 8 bytes | length, 8 bytes | key, filled with zeros to whole words | any
  // HeldRank |. A slot holds where its entry's key starts, so 0 marks a free slot.
  private static final int HEADER_BYTES = 2 * Long.BYTES;

  private final Iterator<KeyBatch> batches;
  private final Selection selection;
  private final TaskMemory memory = TaskMemory.open(3L * MAX_BYTES);
  private final int[] slots = new int[1 << SLOT_BITS];
  private final int[] recent = new int[RECENT_HASHES];
  private final KeyBatch merged = new KeyBatch();
  private byte[] entries = new byte[FIRST_BYTES];
  private int usedBytes;
  private int size;
  private boolean isFull;
  private boolean takesEveryKey = true;
  private boolean isDraining;
  private int drainedBytes;
  private int batchesToSkip;

  // Of the current batch: the keys that the table did not take, and whose hash was seen recently.
  private int repeats;

  private Combiner(Iterator<KeyBatch> batches, Selection selection) {
    this.batches = batches;
    this.selection = selection;
    memory.reserve((long) (slots.length + recent.length) * Integer.BYTES + FIRST_BYTES);
  }

  /** The keys of one side with counts, whose totals are the same in every attempt. */
  static JavaRDD<KeyBatch> over(JavaRDD<KeyBatch> keys, Selection selection) {
    return keys.mapPartitions(batches -> Tasks.iterate(new Combiner(batches, selection)));
  }

  @Override
  public @Nullable KeyBatch next() {
    if (drainedBytes < usedBytes && (isDraining || !batches.hasNext())) {
      return drain();
    }
    if (!batches.hasNext()) {
      memory.close();
      return null;
    }
    if (isDraining) {
      clear();
    }
    return absorb(batches.next());
  }

  /** Drops the keys that the table takes from the batch. */
  private KeyBatch absorb(KeyBatch keys) {
    long[] counts = keys.withCounts();
    if (!selection.takesGivenCounts()) {
      Arrays.fill(counts, 0, keys.size(), 1);
    }
    if (batchesToSkip > 0) {
      batchesToSkip--;
      return keys;
    }
    repeats = 0;
    int passed = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (!merge(keys, i)) {
        keys.move(i, passed++);
      }
    }
    int taken = keys.size() - passed;
    isDraining = isFull && (taken < keys.size() / 4 || taken < repeats);
    batchesToSkip = !takesEveryKey && taken + repeats <= 1 ? BATCHES_SKIPPED : 0;
    keys.truncate(passed);
    return keys;
  }

  private KeyBatch drain() {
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
    Arrays.fill(slots, 0);
    Arrays.fill(entries, 0, usedBytes, (byte) 0);
    usedBytes = 0;
    drainedBytes = 0;
    size = 0;
    isFull = false;
    isDraining = false;
    takesEveryKey = false;
  }

  private boolean merge(KeyBatch keys, int index) {
    byte[] bytes = keys.bytes();
    int start = keys.offset(index);
    int length = keys.length(index);
    int end = start + length;
    long first = word(bytes, start, end);
    long hash = (first + length) * GOLDEN_GAMMA;
    for (int at = start + Long.BYTES; at < end; at += Long.BYTES) {
      hash = (Long.rotateLeft(hash, Integer.SIZE) ^ word(bytes, at, end)) * GOLDEN_GAMMA;
    }
    hash = (hash ^ (hash >>> Integer.SIZE)) * GOLDEN_GAMMA;
    int home = (int) (hash >>> (Long.SIZE - SLOT_BITS));
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = (home + probe) & (slots.length - 1);
      int key = slots[slot];
      if (key == 0) {
        return admits(hash) && insert(slot, keys, index);
      }
      if (Words.getLong(entries, key) == first && hasRest(key, bytes, start, length)) {
        return mergeInto(slot, keys, index);
      }
    }
    return false;
  }

  private boolean mergeInto(int slot, KeyBatch keys, int index) {
    int entry = slots[slot] - HEADER_BYTES;
    if (selection.hasRanks()) {
      // An entry that is replaced is still drained, and loses again in its bucket.
      int rank = entry + entryBytes(keys.length(index));
      boolean isTaken =
          HeldRank.merge(selection, entries, entry, rank, keys, index) || insert(slot, keys, index);
      repeats += isTaken ? 0 : 1;
      return isTaken;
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
    isFull |= size == MAX_KEYS || length > MAX_BYTES || !makeRoom(usedBytes + bytes);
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
    size++;
    return true;
  }

  private boolean makeRoom(int bytes) {
    while (bytes > entries.length) {
      if (entries.length == MAX_BYTES || !memory.tryReserve(2L * entries.length)) {
        return false;
      }
      entries = Arrays.copyOf(entries, 2 * entries.length);
      memory.release(entries.length / 2);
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
