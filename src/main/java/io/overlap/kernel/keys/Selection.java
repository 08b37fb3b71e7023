package io.overlap.kernel.keys;

import java.io.Serializable;

/**
 * A set operation as a predicate on each key's state. Every occurrence of a key brings the state of
 * its side, states merge in any order, and the key is in the result if its final state is kept. No
 * state is 0. An operation that needs exact counts has {@link Counters} in place of states.
 */
public final class Selection implements Serializable {
  /** A state has a bit per side. */
  public static final int MAX_SIDES = Integer.SIZE;

  /** The count of occurrences in a state stops rising at this number. */
  public static final int MANY = 3;

  private static final long serialVersionUID = 1L;

  /** What a state holds, and which states are kept. */
  public enum Kind {
    /** A bit per side; kept when all are set. */
    INTERSECT,
    /** A bit per side; kept when only the first is set. */
    SUBTRACT,
    /** Always 1, and always kept. */
    UNION,
    /** The number of occurrences, up to {@link #MANY}; kept within a range. */
    OCCURS,
    /** A bit per side; always kept. */
    REGIONS
  }

  private final Kind kind;
  private final int lowestKept;
  private final int highestKept;

  private final Counters counters;
  private final boolean repeatsKeys;
  private boolean hasRanks;

  private Selection(Kind kind, int lowestKept, int highestKept) {
    this(kind, lowestKept, highestKept, Counters.NONE, false);
  }

  private Selection(Kind kind, Counters counters, boolean repeatsKeys) {
    this(kind, Integer.MIN_VALUE, Integer.MAX_VALUE, counters, repeatsKeys);
  }

  private Selection(
      Kind kind, int lowestKept, int highestKept, Counters counters, boolean repeatsKeys) {
    this.counters = counters;
    this.repeatsKeys = repeatsKeys;
    this.kind = kind;
    this.lowestKept = lowestKept;
    this.highestKept = highestKept;
  }

  public static Selection intersect(int sides) {
    return new Selection(Kind.INTERSECT, allOf(sides), allOf(sides));
  }

  public static Selection subtract() {
    return new Selection(Kind.SUBTRACT, 1, 1);
  }

  public static Selection union() {
    return new Selection(Kind.UNION, 1, 1);
  }

  /**
   * Keys that occur from {@code least} to {@code most} times. It uses counters only if counting up
   * to {@link #MANY} is not enough.
   */
  public static Selection occurs(long least, long most) {
    return least <= MANY && (most < MANY || most == Long.MAX_VALUE)
        ? new Selection(Kind.OCCURS, (int) least, (int) Math.min(most, MANY))
        : count(least, most);
  }

  /**
   * Keys that occur from {@code least} to {@code most} times, each with that number as its count.
   */
  public static Selection count(long least, long most) {
    return new Selection(Kind.OCCURS, new Counters(Counters.Rule.SUM, 1, least, most), false);
  }

  /** SQL's {@code INTERSECT ALL}: each key as often as the side that has it least. */
  public static Selection intersectAll(int sides) {
    return new Selection(
        Kind.INTERSECT, new Counters(Counters.Rule.LEAST_SUM, sides, 1, Long.MAX_VALUE), true);
  }

  /**
   * SQL's {@code EXCEPT ALL}: each key as many times as the first side has it more than all others
   * together.
   */
  public static Selection subtractAll() {
    return new Selection(
        Kind.SUBTRACT, new Counters(Counters.Rule.DIFFERENCE, 2, 1, Long.MAX_VALUE), true);
  }

  /**
   * Keys that two sides do not have equally often. A count is the first side's less the second's.
   */
  public static Selection difference() {
    return new Selection(
        Kind.REGIONS,
        new Counters(Counters.Rule.DIFFERENCE, 2, Long.MIN_VALUE, Long.MAX_VALUE),
        false);
  }

  /**
   * The {@link #difference} for keys that are 128-bit digests. They have ranks of at most 12 bytes,
   * which have no bearing on the counts, and each keeps its lowest.
   */
  public static Selection differenceOfDigests() {
    return difference().byRank();
  }

  /** Every key, with the lowest of the positive counts that it is given. */
  public static Selection lowest() {
    return new Selection(
        Kind.UNION, new Counters(Counters.Rule.LOWEST, 1, 1, Long.MAX_VALUE), false);
  }

  /** Every key, with the highest of the positive counts that it is given. */
  public static Selection highest() {
    return new Selection(
        Kind.UNION, new Counters(Counters.Rule.HIGHEST, 1, 1, Long.MAX_VALUE), false);
  }

  /**
   * This {@link #lowest} or {@link #highest} for keys with {@linkplain Ranks ranks}. The count that
   * came with the lowest or highest rank wins, and counts decide only between equal ranks.
   */
  public Selection byRank() {
    var ranked = new Selection(kind, counters, repeatsKeys);
    ranked.hasRanks = true;
    return ranked;
  }

  public static Selection regions() {
    return new Selection(Kind.REGIONS, Integer.MIN_VALUE, Integer.MAX_VALUE);
  }

  /** The state of a key that is in every one of {@code sides} sides. */
  static int allOf(int sides) {
    return -1 >>> (MAX_SIDES - sides);
  }

  public Kind kind() {
    return kind;
  }

  /** Whether a key that the first side lacks is never kept. */
  public boolean needsFirstSide() {
    return kind == Kind.INTERSECT || kind == Kind.SUBTRACT;
  }

  /** Whether it is {@link #lowest} or {@link #highest}, whose keys bring their own counts. */
  public boolean takesGivenCounts() {
    return counters.takesGivenCounts();
  }

  public boolean hasRanks() {
    return hasRanks;
  }

  /** Whether it is the {@link #differenceOfDigests}. */
  public boolean isOfDigests() {
    return hasRanks && !takesGivenCounts();
  }

  /** What two counts of one key, from the same side, amount to. */
  public long mergeCounts(long held, long count) {
    return counters.merge(held, count);
  }

  Counters counters() {
    return counters;
  }

  /** Whether its keys have {@link KeyBatch#counts}. */
  public boolean counts() {
    return counters.size() > 0;
  }

  /** Whether the result holds each key as often as its count says. */
  public boolean repeatsKeys() {
    return repeatsKeys;
  }

  /** How its keys are packed. */
  public KeyPacker.Layout layout() {
    if (hasRanks) {
      return KeyPacker.Layout.WITH_RANKS;
    }
    return counts() ? KeyPacker.Layout.WITH_COUNTS : KeyPacker.Layout.PLAIN;
  }

  public int stateOf(int side) {
    if (counts()) {
      return counters.stateOf(side);
    }
    return kind == Kind.UNION || kind == Kind.OCCURS ? 1 : 1 << side;
  }

  public int merge(int state, int other) {
    return kind == Kind.OCCURS ? Math.min(state + other, MANY) : state | other;
  }

  public boolean keeps(int state) {
    return state >= lowestKept && state <= highestKept;
  }

  /** Drops the keys whose states, or final counts, are not kept. */
  public KeyBatch retain(KeyBatch keys) {
    int kept = 0;
    for (int i = 0; i < keys.size(); i++) {
      keys.move(i, kept);
      kept += (counts() ? counters.keeps(keys.counts()[i]) : keeps(keys.state(i))) ? 1 : 0;
    }
    keys.truncate(kept);
    return keys;
  }
}
