package io.overlap.kernel.keys;

/** Up to {@link #CAPACITY} integer keys, reused by its producer as a {@link KeyBatch} is. */
public final class ValueBatch {
  public static final int CAPACITY = KeyBatch.CAPACITY;

  private final long[] values = new long[CAPACITY];
  private final int[] states = new int[CAPACITY];
  private int size;

  public int size() {
    return size;
  }

  public boolean isFull() {
    return size == CAPACITY;
  }

  /** The array itself: its first {@link #size} entries are valid. */
  public long[] values() {
    return values;
  }

  /** What the producer knows of each value, such as its {@link Selection} state; else undefined. */
  public int[] states() {
    return states;
  }

  public void add(long value) {
    values[size++] = value;
  }

  public void setSize(int newSize) {
    size = newSize;
  }
}
