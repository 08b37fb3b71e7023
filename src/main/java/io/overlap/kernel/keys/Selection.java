package io.overlap.kernel.keys;

import java.io.Serializable;

/**
 * A set operation as a predicate on each key's state. Every occurrence of a key brings the state of
 * its side, states merge in any order, and the key is in the result if its final state is kept. No
 * state is 0.
 */
public final class Selection implements Serializable {
  /** A state has a bit per side. */
  public static final int MAX_SIDES = Integer.SIZE;

  /** Occurrence counts stick here. */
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

  private Selection(Kind kind, int lowestKept, int highestKept) {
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

  /** Keys that occur from {@code least} to {@code most} times, where {@link #MANY} is "or more". */
  public static Selection occurs(int least, int most) {
    return new Selection(Kind.OCCURS, least, most);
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

  public int stateOf(int side) {
    return kind == Kind.UNION || kind == Kind.OCCURS ? 1 : 1 << side;
  }

  public int merge(int state, int other) {
    return kind == Kind.OCCURS ? Math.min(state + other, MANY) : state | other;
  }

  public boolean keeps(int state) {
    return state >= lowestKept && state <= highestKept;
  }

  /** Drops the keys whose states are not kept. */
  public KeyBatch retain(KeyBatch keys) {
    int kept = 0;
    for (int i = 0; i < keys.size(); i++) {
      keys.move(i, kept);
      kept += keeps(keys.state(i)) ? 1 : 0;
    }
    keys.truncate(kept);
    return keys;
  }
}
