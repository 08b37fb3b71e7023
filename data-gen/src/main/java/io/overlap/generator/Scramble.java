package io.overlap.generator;

import java.io.Serializable;
import java.math.BigInteger;

/** A keyed permutation of the numbers of a given width in bits. */
final class Scramble implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final long FIRST_FACTOR = 0x9E3779B97F4A7C15L;
  private static final long SECOND_FACTOR = 0xD6E8FEB86659FD93L;
  private static final long FIRST_INVERSE = inverse(FIRST_FACTOR);
  private static final long SECOND_INVERSE = inverse(SECOND_FACTOR);

  private final long mask;
  private final int halfBits;
  private final long addend;
  private final long toggle;

  Scramble(int bits, long seed) {
    mask = -1L >>> (Long.SIZE - bits);
    halfBits = (bits + 1) / 2;
    addend = mix(seed);
    toggle = mix(addend);
  }

  /** Each step can be undone: adding, toggling, an odd factor, folding the high half down. */
  long apply(long number) {
    long x = ((number + addend) * FIRST_FACTOR) & mask;
    x = ((x ^ (x >>> halfBits) ^ toggle) * SECOND_FACTOR) & mask;
    return x ^ (x >>> halfBits);
  }

  /** The number that {@link #apply} turns into {@code scrambled}. */
  long undo(long scrambled) {
    long x = (((scrambled ^ (scrambled >>> halfBits)) * SECOND_INVERSE) & mask) ^ (toggle & mask);
    return ((x ^ (x >>> halfBits)) * FIRST_INVERSE - addend) & mask;
  }

  private static long inverse(long odd) {
    return BigInteger.valueOf(odd).modInverse(BigInteger.ONE.shiftLeft(Long.SIZE)).longValue();
  }

  /**
   * A permutation of the numbers below {@code limit}, made by following the cycle until it is back
   * among them. Other numbers stay as they are.
   */
  long applyBelow(long number, long limit) {
    if (number >= limit) {
      return number;
    }
    long moved = apply(number);
    while (moved >= limit) {
      moved = apply(moved);
    }
    return moved;
  }

  /** The least width, at least 1, that has {@code count} numbers. */
  static int bitsFor(long count) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, count - 1));
  }

  /** 64 unrelated-looking bits: the output function of SplitMix64 (Steele, Lea and Flood). */
  static long mix(long number) {
    long x = number + 0x9E3779B97F4A7C15L;
    x = (x ^ (x >>> 30)) * 0xBF58476D1CE4E5B9L;
    x = (x ^ (x >>> 27)) * 0x94D049BB133111EBL;
    return x ^ (x >>> 31);
  }
}
