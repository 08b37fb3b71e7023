package io.overlap.kernel.keys;

import java.util.Arrays;

/** Sorts keys by their bytes where they lie, within a budget. No key becomes an object. */
public final class SortBuffer {
  // A sort word: | 5 bytes of the key | 3 bits: bytes left from there, 6 for more | 21-bit entry |.
  // Keys whose words tie are sorted again by their next 5 bytes.
  private static final int STEP_BYTES = 5;
  private static final int ENTRY_BITS = 21;
  private static final int MAX_ENTRIES = 1 << ENTRY_BITS;
  private static final long PREFIX_MASK = -1L << (ENTRY_BITS + 3);
  // An entry is four ints: its page, offset, length and state.
  private static final int ENTRY_INTS = 4;
  private static final int CHUNK_BITS = 12;
  private static final int CHUNK_ENTRIES = 1 << CHUNK_BITS;
  private static final long CHUNK_BYTES =
      CHUNK_ENTRIES * (ENTRY_INTS * Integer.BYTES + 2L * Long.BYTES);

  private final MemoryBudget budget;
  private final int[][] chunks = new int[MAX_ENTRIES >> CHUNK_BITS][];
  private byte[][] pages = new byte[16][];
  private int pageCount;
  private int size;
  private long reservedBytes;
  private long[] order = new long[0];
  private int next;

  public SortBuffer(MemoryBudget budget) {
    this.budget = budget;
  }

  /**
   * Adds all of {@code keys} or, if they do not fit, none. It keeps their array, which must not be
   * reused. An empty buffer takes any batch.
   */
  public boolean add(KeyBatch keys) {
    @SuppressWarnings("ReferenceEquality") // Several batches can come from one block.
    boolean isNewPage = pageCount == 0 || pages[pageCount - 1] != keys.bytes();
    int newChunks = chunksFor(size + keys.size()) - chunksFor(size);
    long bytes = (isNewPage ? keys.bytes().length : 0) + newChunks * CHUNK_BYTES;
    if (size == 0) {
      budget.reserve(bytes);
    } else if (size + keys.size() > MAX_ENTRIES || !budget.tryReserve(bytes)) {
      return false;
    }
    reservedBytes += bytes;
    if (isNewPage) {
      pages = pageCount < pages.length ? pages : Arrays.copyOf(pages, 2 * pageCount);
      pages[pageCount++] = keys.bytes();
    }
    if (newChunks > 0) {
      chunks[chunksFor(size)] = new int[CHUNK_ENTRIES * ENTRY_INTS];
    }
    for (int i = 0; i < keys.size(); i++, size++) {
      int[] chunk = chunks[size >> CHUNK_BITS];
      int at = placeOf(size);
      chunk[at] = pageCount - 1;
      chunk[at + 1] = keys.offset(i);
      chunk[at + 2] = keys.length(i);
      chunk[at + 3] = keys.state(i);
    }
    return true;
  }

  /** Sorts what was added, for {@link #drainTo}. */
  public void sort() {
    order = new long[size];
    Arrays.setAll(order, entry -> entry);
    // Each waiting range is three ints: from, to and the bytes that its keys have in common.
    int[] waiting = {0, size, 0};
    for (int top = 3; top > 0; ) {
      int depth = waiting[--top];
      int to = waiting[--top];
      int from = waiting[--top];
      sortByBytesAt(from, to, depth);
      for (int start = from, end = from; start < to; start = end) {
        long word = order[start] >>> ENTRY_BITS;
        while (end < to && order[end] >>> ENTRY_BITS == word) {
          end++;
        }
        if (end - start > 1 && (word & 7) > STEP_BYTES) {
          waiting = top < waiting.length ? waiting : Arrays.copyOf(waiting, 2 * top);
          waiting[top++] = start;
          waiting[top++] = end;
          waiting[top++] = depth + STEP_BYTES;
        }
      }
    }
  }

  /** Offers the next keys to {@code out} until it is full. After the last, this buffer is empty. */
  public void drainTo(SortedBatch out) {
    for (; next < size; next++) {
      int entry = entryOf(order[next]);
      int[] chunk = chunks[entry >> CHUNK_BITS];
      int at = placeOf(entry);
      if (!out.offer(pages[chunk[at]], chunk[at + 1], chunk[at + 2], chunk[at + 3])) {
        return;
      }
    }
    Arrays.fill(chunks, null);
    pages = new byte[16][];
    order = new long[0];
    budget.release(reservedBytes);
    reservedBytes = 0;
    pageCount = 0;
    size = 0;
    next = 0;
  }

  private void sortByBytesAt(int from, int to, int depth) {
    for (int i = from; i < to; i++) {
      int entry = entryOf(order[i]);
      int[] chunk = chunks[entry >> CHUNK_BITS];
      int at = placeOf(entry);
      int start = chunk[at + 1] + depth;
      int left = chunk[at + 2] - depth;
      long prefix = Words.prefix(pages[chunk[at]], start, start + left) & PREFIX_MASK;
      order[i] =
          (prefix | (long) Math.min(left, STEP_BYTES + 1) << ENTRY_BITS | entry) ^ Long.MIN_VALUE;
    }
    Arrays.sort(order, from, to);
  }

  private static int entryOf(long word) {
    return (int) word & (MAX_ENTRIES - 1);
  }

  private static int placeOf(int entry) {
    return (entry & (CHUNK_ENTRIES - 1)) * ENTRY_INTS;
  }

  private static int chunksFor(int entries) {
    return (entries + CHUNK_ENTRIES - 1) >> CHUNK_BITS;
  }
}
