package io.overlap.kernel.roaring;

import java.io.IOException;

/** Visits the containers of a saved set in signed order of their keys, from any key on. */
public final class RoaringCursor {
  /** The least key that a container can have. */
  public static final long FIRST = Long.MIN_VALUE >> RoaringContainer.LOW_BITS;

  /** The key after the last container: one more than the greatest that there can be. */
  public static final long END = -FIRST;

  private final RoaringIndex index;
  private final RoaringReader reader;
  private long key = END;

  public RoaringCursor(RoaringInput input, RoaringIndex index) {
    this.index = index;
    this.reader = new RoaringReader(input);
  }

  /** Moves to the first container whose key is at least {@code wanted}. */
  public void seek(long wanted) throws IOException {
    long position = index.positionBefore(wanted);
    arrive(position >= 0 && reader.seek(position, wanted), wanted);
  }

  public void advance() throws IOException {
    arrive(reader.next(), key);
  }

  /** The current container's values shifted right by 16, or {@link #END}. */
  public long key() {
    return key;
  }

  public int cardinality() {
    return reader.cardinality();
  }

  /** Reads and checks the current container, which is valid until the next call. */
  public RoaringContainer container() throws IOException {
    return reader.container();
  }

  /** Whether the set holds {@code value}. This moves the cursor. */
  public boolean contains(long value) throws IOException {
    long wanted = value >> RoaringContainer.LOW_BITS;
    seek(wanted);
    return key == wanted && container().contains((char) value);
  }

  /**
   * Negative keys are stored last, so signed order runs to the file's end and then wraps around.
   */
  private void arrive(boolean found, long from) throws IOException {
    if (found) {
      key = from >= 0 && reader.key() < 0 ? END : reader.key();
    } else if (from < 0) {
      seek(0);
    } else {
      key = END;
    }
  }
}
