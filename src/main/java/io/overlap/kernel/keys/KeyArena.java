package io.overlap.kernel.keys;

/** Keys that are written end to end, then lent to a batch: the buffer may move as it grows. */
public final class KeyArena {
  private static final int BATCH_BYTES = 256 << 10;

  private final KeyBuffer buffer = new KeyBuffer();
  private final int[] bounds = new int[KeyBatch.CAPACITY + 1];
  private int size;

  /** Where the next key is written, before {@link #endKey}. */
  public KeyBuffer buffer() {
    return buffer;
  }

  public int size() {
    return size;
  }

  public boolean hasRoom() {
    return size < KeyBatch.CAPACITY && buffer.length() < BATCH_BYTES;
  }

  public boolean hasOpenKey() {
    return buffer.length() > bounds[size];
  }

  public void endKey() {
    bounds[++size] = buffer.length();
  }

  /** Makes {@code batch} these keys, until the next is written. */
  public void moveTo(KeyBatch batch) {
    batch.borrow(buffer.bytes());
    for (int i = 0; i < size; i++) {
      batch.addSlice(bounds[i], bounds[i + 1] - bounds[i]);
    }
    size = 0;
    buffer.truncate(0);
  }
}
