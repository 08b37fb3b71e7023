package io.overlap.kernel.keys;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Distinct keys with a {@link Selection} state, or {@link Counters}, each, within a budget. Linear
 * probing.
 */
public final class KeySet implements AutoCloseable {
  // An entry, inside a page: | state, 4 bytes | length, 4 bytes | key bytes | any counters | any
  // HeldRank |. A key too long for a page has one of its own. Pages stay under half of G1's
  // smallest region.
  private static final int HEADER_BYTES = 8;
  private static final int OFFSET_BITS = 18;
  private static final int OFFSET_MASK = (1 << OFFSET_BITS) - 1;
  private static final int MAX_PAGES = 1 << (Integer.SIZE - OFFSET_BITS);
  private static final int FIRST_PAGE_BYTES = 1 << 10;
  private static final int FIRST_SLOTS = 16;
  private static final int MAX_SLOTS = 1 << 30;
  private static final long HASH_MASK = 0xFFFFFFFF00000000L;
  private static final int USUAL_ENTRY_BYTES = 40;

  private final Selection selection;
  private final int counterBytes;
  private final boolean hasRanks;
  private final KeyHash keyHash;
  private final long seed;
  private final MemoryBudget budget;
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final long[] firstSlots = new long[KeyBatch.CAPACITY];
  private final int[] likelyEntries = new int[KeyBatch.CAPACITY];

  // A slot: | high 32 bits of the hash | 14-bit page | 18-bit offset |. Pages count from 1, so 0
  // marks a free slot. The top hash bits are the home slot, so growing reads no key. Equal hashes
  // prove nothing: a match always compares the key bytes.
  private long[] slots = new long[FIRST_SLOTS];
  private byte[][] pages = {new byte[1]};
  private int[] pageEnds = {0};
  private int lastPage;
  private int size;
  private long pagesBytes;

  /** An empty set that places keys by the high half of their hash under {@code seed}. */
  public KeySet(Selection selection, KeyHash keyHash, long seed, MemoryBudget budget) {
    this.selection = selection;
    counterBytes = selection.counters().size() * Long.BYTES;
    hasRanks = selection.hasRanks();
    this.keyHash = keyHash;
    this.seed = seed;
    this.budget = budget;
    budget.reserve(slotsBytes());
  }

  /**
   * Adds keys from index {@code from} on, merging their states into those of keys already here.
   * Returns the index of the first key that did not fit, or the batch's size. An empty set takes
   * one key whatever its size.
   */
  public int addAll(KeyBatch keys, int from) {
    hashAndPrefetch(keys);
    for (int i = from; i < keys.size(); i++) {
      int slot = mergeOrFindFreeSlot(keys, i);
      if (slot >= 0 && !insert(keys, i, slot)) {
        return i;
      }
    }
    return keys.size();
  }

  /** Merges the states of the keys that are already here, and ignores the others. */
  public void markAll(KeyBatch keys) {
    hashAndPrefetch(keys);
    for (int i = 0; i < keys.size(); i++) {
      if (firstSlots[i] != 0) {
        mergeOrFindFreeSlot(keys, i);
      }
    }
  }

  /**
   * Merges the states of the keys that are already in the set, and says in {@code found} which keys
   * those are.
   */
  public void findAll(KeyBatch keys, boolean[] found) {
    hashAndPrefetch(keys);
    for (int i = 0; i < keys.size(); i++) {
      found[i] = firstSlots[i] != 0 && mergeOrFindFreeSlot(keys, i) < 0;
    }
  }

  /**
   * The keys in order of arrival, with their states or final counts. The set must not change while
   * they are read.
   */
  public Cursor cursor() {
    return new Cursor();
  }

  /** Frees its memory. */
  @Override
  public void close() {
    dropPages();
    budget.release(slotsBytes());
    slots = new long[0];
  }

  // These loads do not depend on each other, so their cache misses overlap.
  private void hashAndPrefetch(KeyBatch keys) {
    keyHash.hash(keys, seed, hashes);
    for (int i = 0; i < keys.size(); i++) {
      firstSlots[i] = slots[homeSlot(hashes[i], slots)];
    }
    loadLikelyEntries(keys.size());
  }

  /**
   * Brings into the cache the entry that each key will be compared with, if one of its first two
   * slots has its hash. Java has no prefetch instruction, so both ends are loaded and stored.
   */
  private void loadLikelyEntries(int count) {
    int likely = 0;
    for (int i = 0; i < count; i++) {
      long second = slots[(homeSlot(hashes[i], slots) + 1) & (slots.length - 1)];
      int inFirst = sameHashMask(firstSlots[i], hashes[i]);
      int inSecond = sameHashMask(second, hashes[i]);
      likelyEntries[likely] = ((int) firstSlots[i] & inFirst) | ((int) second & ~inFirst);
      likely -= inFirst | inSecond;
    }
    for (int i = 0; i < likely; i++) {
      byte[] page = pages[likelyEntries[i] >>> OFFSET_BITS];
      int entry = likelyEntries[i] & OFFSET_MASK;
      likelyEntries[i] = page[entry] + page[Math.min(entry + USUAL_ENTRY_BYTES, page.length - 1)];
    }
  }

  /** All ones if the slot holds the hash's high half, and else 0. */
  private static int sameHashMask(long slot, long hash) {
    return (int) ((((slot ^ hash) >>> 32) - 1) >> 63);
  }

  private static int homeSlot(long hash, long[] table) {
    return (int) (((hash >>> 32) * table.length) >>> 32);
  }

  /** Returns -1 if the key is present, after merging its state; else the slot where it belongs. */
  private int mergeOrFindFreeSlot(KeyBatch keys, int index) {
    long hash = hashes[index];
    for (int at = homeSlot(hash, slots); ; at = (at + 1) & (slots.length - 1)) {
      long slot = slots[at];
      if (slot == 0) {
        return at;
      }
      if (((slot ^ hash) & HASH_MASK) == 0 && mergeIfEqual((int) slot, keys, index)) {
        return -1;
      }
    }
  }

  private boolean mergeIfEqual(int address, KeyBatch keys, int index) {
    byte[] page = pages[address >>> OFFSET_BITS];
    int entry = address & OFFSET_MASK;
    int start = entry + HEADER_BYTES;
    int end = start + Words.getInt(page, entry + Integer.BYTES);
    int offset = keys.offset(index);
    if (!Arrays.equals(page, start, end, keys.bytes(), offset, offset + keys.length(index))) {
      return false;
    }
    if (counterBytes == 0) {
      Words.putInt(page, entry, selection.merge(Words.getInt(page, entry), keys.state(index)));
    } else if (hasRanks && !selection.isOfDigests()) {
      return mergeRank(page, end, keys, index);
    } else {
      selection.counters().add(page, end, keys.state(index), keys.counts()[index]);
      if (hasRanks) {
        HeldRank.keepLowest(page, end + counterBytes, keys, index);
      }
    }
    return true;
  }

  /**
   * An entry that loses to a rank for which it has no room gets a count of 0, and is passed over
   * from then on. Its key is then absent, so the winner gets a new entry or goes to a bucket's
   * file.
   */
  private boolean mergeRank(byte[] page, int countAt, KeyBatch keys, int index) {
    if (Words.getLong(page, countAt) != 0
        && HeldRank.merge(selection, page, countAt, countAt + counterBytes, keys, index)) {
      return true;
    }
    Words.putLong(page, countAt, 0);
    return false;
  }

  private boolean insert(KeyBatch keys, int index, int slot) {
    if (size >= slots.length / 2) {
      if (!growSlots()) {
        return false;
      }
      slot = freeSlot(hashes[index], slots);
    }
    int length = keys.length(index);
    int rankBytes = hasRanks ? HeldRank.bytesFor(keys, index) : 0;
    int entryBytes = HEADER_BYTES + length + counterBytes + rankBytes;
    if (entryBytes > pages[lastPage].length - pageEnds[lastPage] && !addPage(entryBytes)) {
      return false;
    }
    byte[] page = pages[lastPage];
    int entry = pageEnds[lastPage];
    Words.putInt(page, entry, keys.state(index));
    Words.putInt(page, entry + Integer.BYTES, length);
    System.arraycopy(keys.bytes(), keys.offset(index), page, entry + HEADER_BYTES, length);
    if (counterBytes > 0) {
      selection
          .counters()
          .add(page, entry + HEADER_BYTES + length, keys.state(index), keys.counts()[index]);
    }
    if (hasRanks) {
      HeldRank.put(page, entry + entryBytes - rankBytes, keys, index);
    }
    pageEnds[lastPage] = entry + entryBytes;
    slots[slot] = (hashes[index] & HASH_MASK) | ((long) lastPage << OFFSET_BITS) | entry;
    size++;
    return true;
  }

  private static int freeSlot(long hash, long[] table) {
    int at = homeSlot(hash, table);
    while (table[at] != 0) {
      at = (at + 1) & (table.length - 1);
    }
    return at;
  }

  private boolean growSlots() {
    if (slots.length == MAX_SLOTS || !budget.tryReserve(2 * slotsBytes())) {
      return false;
    }
    long[] larger = new long[2 * slots.length];
    for (long slot : slots) {
      if (slot != 0) {
        larger[freeSlot(slot, larger)] = slot;
      }
    }
    budget.release(slotsBytes());
    slots = larger;
    return true;
  }

  private boolean addPage(int entryBytes) {
    long usualBytes = Math.min(1 << OFFSET_BITS, Math.max(FIRST_PAGE_BYTES, pagesBytes / 4));
    int pageBytes = (int) Math.max(entryBytes, usualBytes);
    if (size == 0) {
      budget.reserve(pageBytes);
    } else if (lastPage + 1 == MAX_PAGES || !budget.tryReserve(pageBytes)) {
      return false;
    }
    if (++lastPage == pages.length) {
      pages = Arrays.copyOf(pages, 2 * lastPage);
      pageEnds = Arrays.copyOf(pageEnds, 2 * lastPage);
    }
    pages[lastPage] = new byte[pageBytes];
    pagesBytes += pageBytes;
    return true;
  }

  private void dropPages() {
    pages = new byte[][] {pages[0]};
    pageEnds = new int[1];
    lastPage = 0;
    size = 0;
    budget.release(pagesBytes);
    pagesBytes = 0;
  }

  private long slotsBytes() {
    return (long) slots.length * Long.BYTES;
  }

  /** One pass over a set's keys and their states. */
  public final class Cursor {
    private final KeyBatch keys = new KeyBatch();
    private int page;
    private int entry;

    private Cursor() {}

    /** The next keys, or null at the end. */
    public @Nullable KeyBatch next() {
      while (entry == pageEnds[page]) {
        if (page == lastPage) {
          return null;
        }
        page++;
        entry = 0;
      }
      byte[] bytes = pages[page];
      keys.borrow(bytes);
      for (int i = 0; i < KeyBatch.CAPACITY && entry < pageEnds[page]; i++) {
        int length = Words.getInt(bytes, entry + Integer.BYTES);
        keys.addSlice(entry + HEADER_BYTES, length);
        keys.setState(i, Words.getInt(bytes, entry));
        entry += HEADER_BYTES + length + counterBytes;
        if (hasRanks) {
          HeldRank.lend(bytes, entry, keys, i);
          entry += HeldRank.bytesAt(bytes, entry);
        }
      }
      return counterBytes == 0 ? keys : withCounts(bytes);
    }

    private KeyBatch withCounts(byte[] bytes) {
      long[] counts = keys.withCounts();
      int kept = 0;
      for (int i = 0; i < keys.size(); i++) {
        int start = keys.offset(i) + keys.length(i);
        keys.move(i, kept);
        keys.setState(kept, 1);
        counts[kept] = selection.counters().finalCount(bytes, start);
        kept += counts[kept] == 0 ? 0 : 1;
      }
      keys.truncate(kept);
      return keys;
    }
  }
}
