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
  private static final int LEAST_FOR_RADIX = 128;
  private static final int CHUNK_BITS = 12;
  private static final int CHUNK_ENTRIES = 1 << CHUNK_BITS;
  private static final long CHUNK_BYTES =
      CHUNK_ENTRIES * (ENTRY_INTS * Integer.BYTES + 2L * Long.BYTES);

  private final MemoryBudget budget;
  private final int[] places = new int[1 << Byte.SIZE];
  private final int[][] chunks = new int[MAX_ENTRIES >> CHUNK_BITS][];
  private byte[][] pages = new byte[16][];
  private int pageCount;
  private int size;
  private long reservedBytes;
  private long[] order = new long[0];
  private long[] spare = new long[0];
  private int next;
  // A stack of ranges to sort, the first on top. Each is three ints: from, to, and the bytes that
  // its keys have in common.
  private int[] waiting = new int[3];
  private int top;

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

  /**
   * Ends the adding. Ranges are sorted only as {@link #drainTo} reaches them, while their keys are
   * in the cache.
   */
  public void sort() {
    order = new long[size];
    spare = new long[size];
    Arrays.setAll(order, entry -> entry);
    push(0, size, 0);
  }

  /** Offers the next keys to {@code out} until it is full. After the last, this buffer is empty. */
  public void drainTo(SortedBatch out) {
    for (; next < size; next++) {
      while (top > 0 && waiting[top - 3] == next) {
        top -= 3;
        sortRange(waiting[top], waiting[top + 1], waiting[top + 2]);
      }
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
    spare = order;
    size = 0;
    next = 0;
    top = 0;
  }

  private void sortRange(int from, int to, int depth) {
    loadBytesAt(from, to, depth);
    if (to - from < LEAST_FOR_RADIX) {
      Arrays.sort(order, from, to);
    } else {
      radixSort(from, to);
    }
    for (int end = to, start = to; end > from; end = start) {
      long word = order[end - 1] >>> ENTRY_BITS;
      while (start > from && order[start - 1] >>> ENTRY_BITS == word) {
        start--;
      }
      if (end - start > 1 && (word & 7) > STEP_BYTES) {
        push(start, end, depth + STEP_BYTES);
      }
    }
  }

  private void push(int from, int to, int depth) {
    waiting = top < waiting.length ? waiting : Arrays.copyOf(waiting, 2 * top);
    waiting[top++] = from;
    waiting[top++] = to;
    waiting[top++] = depth;
  }

  /**
   * Sorts by eight bits at a time from the lowest above the entry, and skips bits in which all
   * words agree.
   */
  private void radixSort(int from, int to) {
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= order[i] ^ order[from];
    }
    long[] source = order;
    long[] target = spare;
    boolean isInSpare = false;
    for (differing &= -MAX_ENTRIES; differing != 0; isInSpare = !isInSpare) {
      int shift = Long.numberOfTrailingZeros(differing);
      distribute(source, target, from, to, shift);
      differing &= ~(0xFFL << shift);
      long[] filled = target;
      target = source;
      source = filled;
    }
    if (isInSpare) {
      System.arraycopy(spare, from, order, from, to - from);
    }
  }

  private void distribute(long[] source, long[] target, int from, int to, int shift) {
    Arrays.fill(places, 0);
    for (int i = from; i < to; i++) {
      places[digit(source[i], shift)]++;
    }
    for (int digit = 0, place = from; digit < places.length; digit++) {
      int count = places[digit];
      places[digit] = place;
      place += count;
    }
    for (int i = from; i < to; i++) {
      target[places[digit(source[i], shift)]++] = source[i];
    }
  }

  private static int digit(long word, int shift) {
    return (int) ((word ^ Long.MIN_VALUE) >>> shift) & 0xFF;
  }

  private void loadBytesAt(int from, int to, int depth) {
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
