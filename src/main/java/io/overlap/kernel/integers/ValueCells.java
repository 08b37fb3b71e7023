package io.overlap.kernel.integers;

import io.overlap.kernel.roaring.RoaringContainer;

/**
 * The 64-bit range, cut into cells of 2^22 values. A cell goes to one task whole. Its bits, 512
 * KiB, fit a core's cache, and so do the write positions of the 1,024 buffers, one a cell, that
 * cover the 32-bit range.
 */
public final class ValueCells {
  /** The bits of a value that give its offset in its cell. */
  public static final int BITS = 22;

  public static final int SPAN = 1 << BITS;

  /** The Roaring containers in a cell. */
  public static final int CONTAINERS = SPAN / RoaringContainer.SPAN;

  /** 2^64 over the golden ratio. Its multiples spread neighbouring numbers evenly. */
  static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private static final int CONTAINER_BITS = BITS - RoaringContainer.LOW_BITS;

  private ValueCells() {}

  public static long of(long value) {
    return value >> BITS;
  }

  static int offsetOf(long value) {
    return (int) value & (SPAN - 1);
  }

  public static long ofContainer(long key) {
    return key >> CONTAINER_BITS;
  }

  /** A container's place in its cell. */
  public static int indexOfContainer(long key) {
    return (int) key & (CONTAINERS - 1);
  }

  static long containerKey(long cell, int index) {
    return cell << CONTAINER_BITS | index;
  }

  /**
   * Spreads neighbouring cells over the buckets, so that any range of values is shared among them.
   */
  static int bucketOf(long cell, int buckets) {
    return (int) ((((cell * GOLDEN) >>> 32) * buckets) >>> 32);
  }
}
