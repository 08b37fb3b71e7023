package io.overlap.kernel.roaring;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The header of one 32-bit Roaring bitmap, which lists its containers. The layout is that of the
 * Roaring format specification, little-endian throughout:
 *
 * <pre>
 * without runs: | int 12346 | int n |                  | n x (key, count - 1) | n x int offset |
 * with runs:    | short 12347 | short n - 1 | run bits | n x (key, count - 1) | offsets if n > 3 |
 * </pre>
 */
final class RoaringDirectory {
  private static final int PLAIN_COOKIE = 12346;
  private static final int RUN_COOKIE = 12347;
  private static final int MAX_CONTAINERS = 1 << 16;

  private int size;
  private boolean hasRunBits;
  private char[] keys = new char[4];
  private int[] cardinalities = new int[4];
  private boolean[] runs = new boolean[4];
  // Container i lies between bounds[i] and bounds[i + 1], counted from the end of the header.
  private long[] bounds = new long[5];

  static boolean isCookie(int cookie) {
    return cookie == PLAIN_COOKIE || (char) cookie == RUN_COOKIE;
  }

  int size() {
    return size;
  }

  int key(int index) {
    return keys[index];
  }

  int cardinality(int index) {
    return cardinalities[index];
  }

  boolean isRuns(int index) {
    return runs[index];
  }

  /** Where a container starts within the bitmap; for {@link #size()}, where the bitmap ends. */
  long offset(int index) {
    return headerBytes() + bounds[index];
  }

  /** The first container whose key is at least {@code key}. */
  int ceiling(int key) {
    int found = Arrays.binarySearch(keys, 0, size, (char) key);
    return found < 0 ? ~found : found;
  }

  void clear() {
    size = 0;
    hasRunBits = false;
  }

  void add(int key, int cardinality, boolean isRuns, int bytes) {
    reserve(size + 1);
    keys[size] = (char) key;
    cardinalities[size] = cardinality;
    runs[size] = isRuns;
    bounds[size + 1] = bounds[size] + bytes;
    hasRunBits |= isRuns;
    size++;
  }

  byte[] toBytes() {
    ByteBuffer header = ByteBuffer.allocate(headerBytes()).order(ByteOrder.LITTLE_ENDIAN);
    if (hasRunBits) {
      header.putInt(RUN_COOKIE | (size - 1) << 16);
      for (int i = 0; i < size; i++) {
        header.array()[4 + i / 8] |= (byte) (runs[i] ? 1 << (i % 8) : 0);
      }
      header.position(descriptionsOffset());
    } else {
      header.putInt(PLAIN_COOKIE).putInt(size);
    }
    for (int i = 0; i < size; i++) {
      header.putChar(keys[i]).putChar((char) (cardinalities[i] - 1));
    }
    for (int i = 0; hasOffsets() && i < size; i++) {
      header.putInt(Math.toIntExact(offset(i)));
    }
    return header.array();
  }

  /** Reads and checks the header of the bitmap that begins at {@code start}. */
  void read(RoaringInput input, long start) throws IOException {
    int cookie = input.at(start, 4).getInt();
    if (!isCookie(cookie)) {
      throw input.damaged("no bitmap starts at byte " + start);
    }
    hasRunBits = cookie != PLAIN_COOKIE;
    long count = hasRunBits ? (cookie >>> 16) + 1 : input.at(start + 4, 4).getInt() & 0xFFFFFFFFL;
    if (count > MAX_CONTAINERS) {
      throw input.damaged("the bitmap at byte " + start + " claims " + count + " containers");
    }
    size = (int) count;
    readDescriptions(input, start);
    readBounds(input, start);
  }

  private void readDescriptions(RoaringInput input, long start) throws IOException {
    ByteBuffer header = input.at(start, headerBytes());
    reserve(size);
    int base = header.position();
    header.position(base + descriptionsOffset());
    for (int i = 0; i < size; i++) {
      keys[i] = header.getChar();
      cardinalities[i] = header.getChar() + 1;
      runs[i] = hasRunBits && (header.get(base + 4 + i / 8) >> (i % 8) & 1) != 0;
      if (i > 0 && keys[i] <= keys[i - 1]) {
        throw input.damaged("the containers of the bitmap at byte " + start + " are out of order");
      }
    }
    for (int i = 0; hasOffsets() && i < size; i++) {
      bounds[i] = (header.getInt() & 0xFFFFFFFFL) - headerBytes();
    }
  }

  /**
   * A run container states its own length, but the stored offsets save reading each one. Reading
   * the container later checks that the two agree.
   */
  private void readBounds(RoaringInput input, long start) throws IOException {
    long expected = 0;
    for (int i = 0; i < size; i++) {
      if (hasOffsets() && bounds[i] != expected) {
        throw input.damaged("the bitmap at byte " + start + " has a wrong container offset");
      }
      bounds[i] = expected;
      if (!runs[i]) {
        expected += RoaringContainer.plainBytes(cardinalities[i]);
      } else if (hasOffsets() && i + 1 < size) {
        expected = Math.max(bounds[i + 1], expected + RoaringContainer.runBytes(1));
      } else {
        expected += RoaringContainer.runBytes(input.at(start + offset(i), 2).getChar());
      }
    }
    bounds[size] = expected;
    input.requireBytes(start + offset(size));
  }

  private boolean hasOffsets() {
    return !hasRunBits || size > 3;
  }

  private int descriptionsOffset() {
    return hasRunBits ? 4 + (size + 7) / 8 : 8;
  }

  private int headerBytes() {
    return descriptionsOffset() + size * (hasOffsets() ? 8 : 4);
  }

  private void reserve(int containers) {
    if (containers > keys.length) {
      int capacity = Math.min(MAX_CONTAINERS, 2 * containers);
      keys = Arrays.copyOf(keys, capacity);
      cardinalities = Arrays.copyOf(cardinalities, capacity);
      runs = Arrays.copyOf(runs, capacity);
      bounds = Arrays.copyOf(bounds, capacity + 1);
    }
  }
}
