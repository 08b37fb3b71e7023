package io.overlap.kernel.roaring;

import io.overlap.kernel.keys.BitArrays;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The values of a saved set that share their upper 48 bits, which are the container's key. It is
 * stored as a sorted array, a bit array or a list of runs. The object is reused for each container.
 */
public final class RoaringContainer {
  /** The bits of a value that are stored in its container. */
  public static final int LOW_BITS = 16;

  public static final int SPAN = 1 << LOW_BITS;
  public static final int WORDS = SPAN / Long.SIZE;

  static final int MAX_ARRAY_VALUES = 4096;

  // An array is held in lows; anything else is unpacked into words.
  private final char[] lows = new char[MAX_ARRAY_VALUES];
  private final long[] words = new long[WORDS];
  private boolean isArray;
  private long firstOfSpan;
  private int cardinality;

  RoaringContainer() {}

  static int plainBytes(int cardinality) {
    return 2 * Math.min(cardinality, MAX_ARRAY_VALUES);
  }

  static int runBytes(int runs) {
    return 2 + 4 * runs;
  }

  /** Writes the values in ascending order and returns where they end. */
  public int copyValues(long[] into, int offset) {
    if (isArray) {
      for (int i = 0; i < cardinality; i++) {
        into[offset + i] = firstOfSpan + lows[i];
      }
      return offset + cardinality;
    }
    return BitArrays.copyValues(words, 0, WORDS, firstOfSpan, into, offset);
  }

  /** The values as {@link #WORDS} words of bits, which the caller must not change. */
  public long[] words() {
    if (isArray) {
      Arrays.fill(words, 0);
      for (int i = 0; i < cardinality; i++) {
        words[lows[i] >>> 6] |= 1L << lows[i];
      }
    }
    return words;
  }

  boolean contains(char low) {
    return isArray
        ? Arrays.binarySearch(lows, 0, cardinality, low) >= 0
        : (words[low >>> 6] >>> low & 1) != 0;
  }

  long minimum() {
    return firstOfSpan + (isArray ? lows[0] : BitArrays.nextSet(words, 0));
  }

  long maximum() {
    if (isArray) {
      return firstOfSpan + lows[cardinality - 1];
    }
    int word = WORDS - 1;
    while (words[word] == 0) {
      word--;
    }
    return firstOfSpan + word * 64L + 63 - Long.numberOfLeadingZeros(words[word]);
  }

  /** Reads and checks entry {@code index} of the bitmap that begins at {@code start}. */
  void read(RoaringInput input, long start, RoaringDirectory directory, int index, long key)
      throws IOException {
    long position = start + directory.offset(index);
    long bytes = directory.offset(index + 1) - directory.offset(index);
    firstOfSpan = key << LOW_BITS;
    cardinality = directory.cardinality(index);
    isArray = !directory.isRuns(index) && cardinality <= MAX_ARRAY_VALUES;
    boolean sound;
    if (directory.isRuns(index)) {
      int runs = input.at(position, 2).getChar();
      sound = bytes == runBytes(runs) && readRuns(input.at(position + 2, 4 * runs), runs);
    } else {
      ByteBuffer stored = input.at(position, (int) bytes);
      sound = isArray ? readArray(stored) : readBits(stored);
    }
    if (!sound) {
      throw input.damaged(
          "the container at byte %d does not hold its %d values in order"
              .formatted(position, cardinality));
    }
  }

  private boolean readArray(ByteBuffer stored) {
    int previous = -1;
    for (int i = 0; i < cardinality; i++) {
      lows[i] = stored.getChar();
      if (lows[i] <= previous) {
        return false;
      }
      previous = lows[i];
    }
    return true;
  }

  private boolean readBits(ByteBuffer stored) {
    stored.asLongBuffer().get(words);
    return BitArrays.count(words, 0, WORDS) == cardinality;
  }

  private boolean readRuns(ByteBuffer stored, int runs) {
    Arrays.fill(words, 0);
    int previousEnd = 0;
    int values = 0;
    for (int i = 0; i < runs; i++) {
      int first = stored.getChar();
      int end = first + stored.getChar() + 1;
      if (first < previousEnd || end > SPAN) {
        return false;
      }
      BitArrays.setRange(words, first, end);
      values += end - first;
      previousEnd = end;
    }
    return values == cardinality;
  }
}
