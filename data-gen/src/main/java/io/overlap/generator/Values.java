package io.overlap.generator;

import java.io.Serializable;

/** Turns ids into integers of a workload's shape, one to one. Text keys are spelled from these. */
final class Values implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long BAND_START = 1_700_000_000_000_000_000L;

  private final Scramble scramble;
  private final long lowest;
  private final int bits;

  // For dense keys, the number of values to fill without a gap; otherwise 0.
  private final long denseCount;

  Values(Keys keys, long union, long seed) {
    int unionBits = Scramble.bitsFor(union);
    bits =
        switch (keys) {
          case QUERIES -> QueryText.BITS;
          case INTEGERS, HOT -> Integer.SIZE;
          case URLS, RANDOM64 -> Long.SIZE;
          case DENSE -> unionBits;
          case BAND -> unionBits + 2;
          case SPARSE -> unionBits + 16;
        };
    lowest =
        switch (keys) {
          case BAND -> BAND_START;
          case SPARSE -> -(1L << (bits - 1));
          default -> 0;
        };
    denseCount = keys == Keys.DENSE ? union : 0;
    scramble = new Scramble(bits, seed);
  }

  /** How many ids have a value of their own. */
  long capacity() {
    return denseCount > 0 || bits >= Long.SIZE - 1 ? Long.MAX_VALUE : 1L << bits;
  }

  boolean fitUnsigned32() {
    return lowest == 0 && bits <= Integer.SIZE;
  }

  /** The id of a value that is not dense. */
  long idOf(long value) {
    return scramble.undo(value - lowest);
  }

  /** Replaces the first {@code count} ids by their values. */
  void replace(long[] ids, int count) {
    if (denseCount > 0) {
      for (int i = 0; i < count; i++) {
        ids[i] = scramble.applyBelow(ids[i], denseCount);
      }
    } else {
      for (int i = 0; i < count; i++) {
        ids[i] = lowest + scramble.apply(ids[i]);
      }
    }
  }
}
