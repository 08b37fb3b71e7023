package io.overlap.kernel.keys;

import static io.overlap.kernel.roaring.RoaringContainer.SPAN;
import static io.overlap.kernel.roaring.RoaringContainer.WORDS;

import java.util.Arrays;

/** Arithmetic on plain bit arrays, in which bit {@code i} is bit {@code i % 64} of word i / 64. */
public final class BitArrays {
  private BitArrays() {}

  /** The set bits in the words from {@code from} up to {@code to}. */
  public static int count(long[] words, int from, int to) {
    int count = 0;
    for (int i = from; i < to; i++) {
      count += Long.bitCount(words[i]);
    }
    return count;
  }

  /**
   * Writes {@code firstValue + i} for each set bit {@code i} in the words from {@code from} up to
   * {@code to}, and returns where the values end.
   */
  public static int copyValues(
      long[] words, int from, int to, long firstValue, long[] into, int offset) {
    int at = offset;
    for (int i = from; i < to; i++) {
      long firstOfWord = firstValue + i * 64L;
      for (long rest = words[i]; rest != 0; rest &= rest - 1) {
        into[at++] = firstOfWord + Long.numberOfTrailingZeros(rest);
      }
    }
    return at;
  }

  public static void setRange(long[] words, int from, int toExclusive) {
    int first = from >>> 6;
    int last = (toExclusive - 1) >>> 6;
    long head = -1L << from;
    long tail = -1L >>> -toExclusive;
    if (first == last) {
      words[first] |= head & tail;
    } else {
      words[first] |= head;
      Arrays.fill(words, first + 1, last, -1L);
      words[last] |= tail;
    }
  }

  /** The first set bit at or after {@code from} in a container's words, or 65,536 if none. */
  public static int nextSet(long[] words, int from) {
    return nextUnlike(0, words, from);
  }

  /** The first clear bit at or after {@code from} in a container's words, or 65,536 if none. */
  public static int nextClear(long[] words, int from) {
    return nextUnlike(-1L, words, from);
  }

  private static int nextUnlike(long background, long[] words, int from) {
    long wanted = -1L << from;
    for (int i = from >>> 6; i < WORDS; i++, wanted = -1L) {
      long unlike = (words[i] ^ background) & wanted;
      if (unlike != 0) {
        return i * 64 + Long.numberOfTrailingZeros(unlike);
      }
    }
    return SPAN;
  }
}
