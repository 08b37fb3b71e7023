package io.overlap.model;

import java.util.List;

/**
 * How the rows of two tables differ. Programs read these and do not construct them.
 *
 * @param added rows that only the new table has
 * @param removed rows that only the old table has
 * @param changed pairs of an old and a new row with the same key
 * @param unchanged pairs of equal rows
 * @param columns each column that was compared, in order
 */
public record DiffFigures(
    long added, long removed, long changed, long unchanged, List<Column> columns) {
  /**
   * One column's part in the changes.
   *
   * @param name its name in the old table
   * @param changed the changed rows in which it differs
   */
  public record Column(String name, long changed) {}
}
