package io.overlap.generator;

import io.overlap.generator.Layout.Group;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;

/**
 * The id in each row of a side, in closed form, so that any range of rows can be made alone.
 *
 * <p>The groups lie end to end, one slot per row. A keyed permutation takes a row to a slot, and a
 * slot's place in its group gives the id. No step divides.
 */
final class RowOrder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final double GOLDEN_SECTION = 0.6180339887498949;
  private static final int INDEX_BITS = 10;

  // One group in the table: | end slot | first slot | keys | (2^63 - 1) / keys | first id |
  private static final int END = 0;
  private static final int START = 1;
  private static final int KEYS = 2;
  private static final int RECIPROCAL = 3;
  private static final int FIRST_ID = 4;
  private static final int FIELDS = 5;

  private final long rows;
  private final long stride;
  private final long origin;
  private final long evenFactor;
  private final long oddFactor;
  private final int foldShift;
  private final long[] table;

  // By a slot's top bits, the first group that can hold it.
  private final int[] index = new int[1 << INDEX_BITS];
  private final int indexShift;

  RowOrder(List<Group> groups, long seed) {
    table = new long[groups.size() * FIELDS];
    long slots = 0;
    int at = 0;
    for (Group group : groups) {
      table[at + START] = slots;
      slots += group.rows();
      table[at + END] = slots;
      table[at + KEYS] = group.keys();
      table[at + RECIPROCAL] = Long.MAX_VALUE / Math.max(1, group.keys());
      table[at + FIRST_ID] = group.firstId();
      at += FIELDS;
    }
    rows = slots;
    stride = coprimeStride(rows);
    origin = Scramble.mix(seed);
    evenFactor = Scramble.mix(seed + 1) << 1;
    oddFactor = Scramble.mix(seed + 2) | 1;
    int slotBits = Long.SIZE - Long.numberOfLeadingZeros(rows);
    foldShift = slotBits / 2 + 1;
    indexShift = Math.max(0, slotBits - INDEX_BITS);
    for (int top = 0; ((long) top << indexShift) < rows; top++) {
      index[top] = groupOf((long) top << indexShift, 0);
    }
  }

  long rows() {
    return rows;
  }

  /** Where the walk over the slots stands at {@code row}. */
  long positionOf(long row) {
    BigInteger steps = BigInteger.valueOf(row).multiply(BigInteger.valueOf(stride));
    return steps.add(BigInteger.valueOf(origin)).mod(BigInteger.valueOf(rows)).longValueExact();
  }

  /** Puts the ids of {@code count} rows into {@code ids}, and returns the position after them. */
  long fill(long position, long[] ids, int count) {
    long next = position;
    for (int i = 0; i < count; i++) {
      ids[i] = slotAt(next);
      next += stride - rows;
      next += rows & (next >> 63);
    }
    for (int i = 0; i < count; i++) {
      ids[i] = idIn(ids[i]);
    }
    return next;
  }

  /**
   * The stride alone would put every duplicate at one fixed distance from its twin. The binary
   * digits of {@code rows} cut the slots into aligned blocks of 2^k, and a quadratic with an even
   * and an odd factor permutes each (Rivest, "Permutation polynomials modulo 2^w"). Its low bits
   * ignore the high ones, so those are folded down.
   */
  private long slotAt(long position) {
    long block = Long.MAX_VALUE >>> Long.numberOfLeadingZeros(position ^ rows);
    long place = (position * (position * evenFactor + oddFactor)) & block;
    return (position & ~block) | (place ^ (place >>> foldShift));
  }

  private long idIn(long slot) {
    int group = groupOf(slot, index[(int) (slot >>> indexShift)]);
    long place = slot - table[group + START];
    long keys = table[group + KEYS];
    // Barrett reduction: the estimate of place / keys is exact or one too small.
    long turns = Math.multiplyHigh(place << 1, table[group + RECIPROCAL]);
    long rest = place - turns * keys - keys;
    return table[group + FIRST_ID] + rest + (keys & (rest >> 63));
  }

  private int groupOf(long slot, int firstCandidate) {
    int group = firstCandidate;
    while (slot >= table[group + END]) {
      group += FIELDS;
    }
    return group;
  }

  /** A step that visits every slot once, and spreads any run of rows evenly over them. */
  private static long coprimeStride(long rows) {
    long stride = (long) (rows * GOLDEN_SECTION);
    while (!BigInteger.valueOf(stride).gcd(BigInteger.valueOf(rows)).equals(BigInteger.ONE)) {
      stride++;
    }
    return stride;
  }
}
