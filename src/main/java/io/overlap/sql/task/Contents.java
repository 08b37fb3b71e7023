package io.overlap.sql.task;

import io.overlap.kernel.keys.Selection;

/** What a map task sends for the rows of one input. */
public enum Contents {
  /** Each key at least once. */
  KEYS,
  /** Each key at least once, and whether there is any row and any null, for {@code NOT IN}. */
  KEYS_AND_NULLS,
  /** Each key with counts that add up to the number of its rows. */
  COUNTS,
  /** For each key, at least the row that is first by the order, and then by position. */
  FIRST_ROWS,
  /** Every row. */
  ROWS;

  /** Whether each key comes with the other columns of a row, in place of a rank. */
  public boolean hasValues() {
    return this == FIRST_ROWS || this == ROWS;
  }

  /** How the occurrences of a key merge, and how they are packed. */
  Selection selection() {
    return switch (this) {
      case KEYS, KEYS_AND_NULLS -> Selection.union();
      case COUNTS -> Selection.count(1, Long.MAX_VALUE);
      case FIRST_ROWS, ROWS -> Selection.lowest().byRank();
    };
  }
}
