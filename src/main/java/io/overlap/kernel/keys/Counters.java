package io.overlap.kernel.keys;

import java.io.Serializable;

/**
 * The 64-bit counters that a set holds for each key, where a state is not enough. A key arrives
 * with a count, and its state says which counter that goes to, from 1.
 */
final class Counters implements Serializable {
  /** For the operations that need only a state. */
  static final Counters NONE = new Counters(Rule.SUM, 0, 0, 0);

  private static final long serialVersionUID = 1L;

  /** How counts merge, and what a key's final count is. */
  enum Rule {
    /** The sum over all sides. */
    SUM,
    /** The least of the sides' sums. */
    LEAST_SUM,
    /** The first side's sum less that of the others. */
    DIFFERENCE,
    /** The lowest count that any occurrence brought. */
    LOWEST,
    /** The highest count that any occurrence brought. */
    HIGHEST
  }

  private final Rule rule;
  private final int size;
  private final long least;
  private final long most;

  /** A key is kept if its final count is from {@code least} to {@code most}, and is not 0. */
  Counters(Rule rule, int size, long least, long most) {
    this.rule = rule;
    this.size = size;
    this.least = least;
    this.most = most;
  }

  /** How many a key has. */
  int size() {
    return size;
  }

  boolean takesGivenCounts() {
    return rule == Rule.LOWEST || rule == Rule.HIGHEST;
  }

  boolean keepsHighest() {
    return rule == Rule.HIGHEST;
  }

  int stateOf(int side) {
    return Math.min(side + 1, size);
  }

  /** Merges a count into the counters that start at {@code start}. A counter that got none is 0. */
  void add(byte[] bytes, int start, int state, long count) {
    int at = start + (state - 1) * Long.BYTES;
    Words.putLong(bytes, at, merge(Words.getLong(bytes, at), count));
  }

  long merge(long held, long count) {
    return switch (rule) {
      case LOWEST -> held == 0 ? count : Math.min(held, count);
      case HIGHEST -> Math.max(held, count);
      default -> held + count;
    };
  }

  private static long get(byte[] bytes, int start, int state) {
    return Words.getLong(bytes, start + (state - 1) * Long.BYTES);
  }

  long finalCount(byte[] bytes, int start) {
    long count = get(bytes, start, 1);
    for (int state = 2; state <= size; state++) {
      long other = get(bytes, start, state);
      count = rule == Rule.DIFFERENCE ? count - other : Math.min(count, other);
    }
    return count;
  }

  boolean keeps(long count) {
    return count != 0 && count >= least && count <= most;
  }
}
