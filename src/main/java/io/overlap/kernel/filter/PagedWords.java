package io.overlap.kernel.filter;

import java.io.IOException;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A zeroed array of longs with 64-bit indexes, held in pages so that no array limits its size. */
public final class PagedWords implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

  // Pages of 64 MiB: large enough for most filters to need only one, and small enough to find
  // room in a fragmented heap.
  private static final int PAGE_SHIFT = 23;
  private static final int PAGE_WORDS = 1 << PAGE_SHIFT;

  private final long[][] pages;
  private final long length;

  /** Supplies words in order. */
  public interface Filler {
    void fill(long[] page) throws IOException;
  }

  public PagedWords(long length) {
    this(length, new long[pageCount(length)][]);
    Arrays.setAll(pages, page -> newPage(length, page));
  }

  private PagedWords(long length, long[][] pages) {
    this.length = length;
    this.pages = pages;
  }

  /** Each page is filled before the next is allocated, so a source that ends early costs little. */
  public static PagedWords read(long length, Filler filler) throws IOException {
    List<long[]> pages = new ArrayList<>();
    for (int page = 0; page < pageCount(length); page++) {
      pages.add(newPage(length, page));
      filler.fill(pages.get(page));
    }
    return new PagedWords(length, pages.toArray(long[][]::new));
  }

  /** A view of bytes as little-endian words, the layout in files and shuffles. */
  public static LongBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }

  private static int pageCount(long length) {
    return Math.toIntExact((length + PAGE_WORDS - 1) >>> PAGE_SHIFT);
  }

  private static long[] newPage(long length, int page) {
    return new long[(int) Math.min(PAGE_WORDS, length - ((long) page << PAGE_SHIFT))];
  }

  public long length() {
    return length;
  }

  public long get(long index) {
    return pageOf(index)[offsetOf(index)];
  }

  /** Replaces each of {@code count} indexes by the word at it. */
  void gather(long[] indexes, int count) {
    if (pages.length == 1) {
      long[] page = pages[0];
      for (int i = 0; i < count; i++) {
        indexes[i] = page[(int) indexes[i]];
      }
    } else {
      for (int i = 0; i < count; i++) {
        indexes[i] = get(indexes[i]);
      }
    }
  }

  /** Fills what remains of {@code target} with the words from {@code start} on. */
  public void copyTo(long start, LongBuffer target) {
    for (long index = start; target.hasRemaining(); ) {
      int count = Math.min(target.remaining(), PAGE_WORDS - offsetOf(index));
      target.put(pageOf(index), offsetOf(index), count);
      index += count;
    }
  }

  void set(long index, long word) {
    pageOf(index)[offsetOf(index)] = word;
  }

  long getAcquire(long index) {
    return (long) WORD.getAcquire(pageOf(index), offsetOf(index));
  }

  boolean compareAndSet(long index, long expected, long word) {
    return WORD.compareAndSet(pageOf(index), offsetOf(index), expected, word);
  }

  /** Sets bits atomically, and tells whether any of them was clear. */
  boolean orAtomically(long index, long bits) {
    return (getAcquire(index) & bits) != bits
        && ((long) WORD.getAndBitwiseOr(pageOf(index), offsetOf(index), bits) & bits) != bits;
  }

  long[] pageOf(long index) {
    return pages[(int) (index >>> PAGE_SHIFT)];
  }

  static int offsetOf(long index) {
    return (int) index & (PAGE_WORDS - 1);
  }
}
