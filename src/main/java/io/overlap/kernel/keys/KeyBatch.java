package io.overlap.kernel.keys;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Up to {@link #CAPACITY} keys as slices of one byte buffer, each with an int of state.
 *
 * <p>A producer refills the same batch again and again, so a consumer may drop keys from it but
 * must be done with it before asking for the next. A batch either borrows its buffer ({@link
 * #borrow}, {@link #addSlice}) or owns it ({@link #clear}, {@link #addCopy}).
 */
public final class KeyBatch {
  public static final int CAPACITY = 1024;

  private static final int OWNED_BYTES_LIMIT = 256 << 10;

  private final int[] offsets = new int[CAPACITY];
  private final int[] lengths = new int[CAPACITY];
  private final int[] states = new int[CAPACITY];
  private byte[] owned = new byte[0];
  private byte[] bytes = owned;
  private long @Nullable [] counts;
  // Each is an offset in the high half, and a length in the low half.
  private long @Nullable [] ranks;
  private int ownedBytes;
  private int size;

  public int size() {
    return size;
  }

  /** What the keys take with one byte more for each. */
  public long lineBytes() {
    long total = size;
    for (int i = 0; i < size; i++) {
      total += lengths[i];
    }
    return total;
  }

  public boolean isFull() {
    return size == CAPACITY || ownedBytes >= OWNED_BYTES_LIMIT;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int offset(int index) {
    return offsets[index];
  }

  public int length(int index) {
    return lengths[index];
  }

  /** A key's {@link Selection} state, where it comes from a shuffle or a set; else undefined. */
  public int state(int index) {
    return states[index];
  }

  public void setState(int index, int state) {
    states[index] = state;
  }

  /**
   * In place of a state, for a key that is looked up for its row: that row's index in its
   * partition.
   */
  public int rowIndex(int index) {
    return states[index];
  }

  public void setRowIndex(int index, int rowIndex) {
    states[index] = rowIndex;
  }

  /** Gives the batch a count for each key, which is undefined until it is set. */
  public long[] withCounts() {
    counts = counts == null ? new long[CAPACITY] : counts;
    return counts;
  }

  /** Each key's count, where the keys come from a {@link Selection} that counts. */
  public long[] counts() {
    return Objects.requireNonNull(counts);
  }

  /** Whether each key has a {@linkplain Ranks rank}, which is another slice of {@link #bytes}. */
  public boolean hasRanks() {
    return ranks != null;
  }

  public int rankOffset(int index) {
    return (int) (Objects.requireNonNull(ranks)[index] >>> Integer.SIZE);
  }

  public int rankLength(int index) {
    return (int) Objects.requireNonNull(ranks)[index];
  }

  public void setRank(int index, int offset, int length) {
    ranks = ranks == null ? new long[CAPACITY] : ranks;
    ranks[index] = (long) offset << Integer.SIZE | length;
  }

  /** Takes so many bytes off the end of a key. */
  public void shorten(int index, int byBytes) {
    lengths[index] -= byBytes;
  }

  /** Drops the empty keys, which stand for missing ones. */
  public KeyBatch dropEmpty() {
    int present = 0;
    for (int i = 0; i < size; i++) {
      move(i, present);
      present += lengths[i] > 0 ? 1 : 0;
    }
    size = present;
    return this;
  }

  public byte[] copyOf(int index) {
    return Arrays.copyOfRange(bytes, offsets[index], offsets[index] + lengths[index]);
  }

  /** Empties the batch, to be filled with slices of {@code buffer}. */
  public void borrow(byte[] buffer) {
    bytes = buffer;
    ownedBytes = 0;
    size = 0;
  }

  public void addSlice(int offset, int length) {
    offsets[size] = offset;
    lengths[size++] = length;
  }

  /** Empties the batch, to be filled with copies. */
  public void clear() {
    borrow(owned);
  }

  public void addCopy(byte[] source, int offset, int length) {
    int start = addBlank(length);
    System.arraycopy(source, offset, owned, start, length);
  }

  /** Adds a key for the caller to write into {@link #bytes}, from the returned offset. */
  public int addBlank(int length) {
    int start = own(length);
    addSlice(start, length);
    return start;
  }

  /** Gives a key a copy of the rank that it has, at the same index, in {@code source}. */
  public void copyRank(int index, KeyBatch source) {
    int length = source.rankLength(index);
    int start = own(length);
    System.arraycopy(source.bytes, source.rankOffset(index), owned, start, length);
    setRank(index, start, length);
  }

  private int own(int length) {
    int start = ownedBytes;
    ownedBytes += length;
    if (ownedBytes > owned.length) {
      owned = Arrays.copyOf(owned, ownedBytes + Math.min(ownedBytes, OWNED_BYTES_LIMIT));
      bytes = owned;
    }
    return start;
  }

  /** Puts key {@code from} in place {@code to}. With {@link #truncate}, this filters in place. */
  public void move(int from, int to) {
    offsets[to] = offsets[from];
    lengths[to] = lengths[from];
    states[to] = states[from];
    if (counts != null) {
      counts[to] = counts[from];
    }
    if (ranks != null) {
      ranks[to] = ranks[from];
    }
  }

  public void truncate(int newSize) {
    size = newSize;
  }
}
