package io.overlap.kernel.keys;

import java.util.Arrays;

/**
 * The best rank that a table has seen for a key, as part of that key's entry: {@code | length, 4
 * bytes | size of the whole, 4 bytes | rank | spare bytes |}. A fifth of a new one is spare, so a
 * key outgrows its entry only a few times.
 */
public final class HeldRank {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  // It has room for a time, or a number of 18 digits.
  private static final int LEAST_BYTES = 20;

  private HeldRank() {}

  /** What the rank of a key takes in a new entry. */
  public static int bytesFor(KeyBatch keys, int index) {
    int length = keys.rankLength(index);
    return Math.max(LEAST_BYTES, Math.addExact(HEADER_BYTES + length, length / 4));
  }

  /** The size in bytes of the held rank that starts at {@code at}. */
  public static int bytesAt(byte[] entries, int at) {
    return Words.getInt(entries, at + Integer.BYTES);
  }

  /** Puts the rank of a key in a new entry. */
  public static void put(byte[] entries, int at, KeyBatch keys, int index) {
    write(entries, at, bytesFor(keys, index), keys, index);
  }

  /**
   * Points the rank of key {@code index} to the held rank at {@code at}. The batch must have
   * borrowed {@code entries}.
   */
  public static void lend(byte[] entries, int at, KeyBatch keys, int index) {
    keys.setRank(index, at + HEADER_BYTES, lengthAt(entries, at));
  }

  /**
   * Leaves in an entry the rank and count that {@code selection} prefers: the entry's own, or those
   * of an occurrence of its key. Returns false, and changes nothing, if the occurrence wins and its
   * rank has no room.
   */
  public static boolean merge(
      Selection selection, byte[] entries, int countAt, int at, KeyBatch keys, int index) {
    int order = compare(keys, index, entries, at);
    long count = keys.counts()[index];
    if (order == 0) {
      count = selection.mergeCounts(Words.getLong(entries, countAt), count);
    } else if ((order > 0) != selection.counters().keepsHighest()) {
      return true;
    } else if (HEADER_BYTES + keys.rankLength(index) > bytesAt(entries, at)) {
      return false;
    } else {
      write(entries, at, bytesAt(entries, at), keys, index);
    }
    Words.putLong(entries, countAt, count);
    return true;
  }

  /**
   * Replaces the held rank at {@code at} by the rank of key {@code index}, if that is lower. The
   * entry must have room for it.
   */
  public static void keepLowest(byte[] entries, int at, KeyBatch keys, int index) {
    if (compare(keys, index, entries, at) < 0) {
      write(entries, at, bytesAt(entries, at), keys, index);
    }
  }

  private static int compare(KeyBatch keys, int index, byte[] entries, int at) {
    int offset = keys.rankOffset(index);
    int held = at + HEADER_BYTES;
    return Arrays.compareUnsigned(
        keys.bytes(),
        offset,
        offset + keys.rankLength(index),
        entries,
        held,
        held + lengthAt(entries, at));
  }

  private static int lengthAt(byte[] entries, int at) {
    return Words.getInt(entries, at);
  }

  private static void write(byte[] entries, int at, int size, KeyBatch keys, int index) {
    int length = keys.rankLength(index);
    Words.putInt(entries, at, length);
    Words.putInt(entries, at + Integer.BYTES, size);
    System.arraycopy(keys.bytes(), keys.rankOffset(index), entries, at + HEADER_BYTES, length);
  }
}
