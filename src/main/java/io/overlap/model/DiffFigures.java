package io.overlap.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of two tables differ. Programs read these and do not construct them.
 *
 * @param added rows that only the new table has
 * @param removed rows that only the old table has
 * @param changed pairs of an old and a new row with the same key
 * @param unchanged pairs of equal rows
 * @param columns each column that was compared, in order
 * @param terms sentences on how the rows were compared, in words that may change; null in a stored
 *     report that has none
 * @param samples some of the rows that differ, only if {@link DiffOptions#withSamples} asked
 */
public record DiffFigures(
    long added,
    long removed,
    long changed,
    long unchanged,
    List<Column> columns,
    @Nullable List<String> terms,
    @Nullable List<Sample> samples) {
  /**
   * One column's part in the changes.
   *
   * @param name its name in the old table
   * @param changed the changed rows in which it differs
   * @param example one of those rows, with this cell alone. A report's file never holds it.
   */
  public record Column(String name, long changed, @Nullable Sample example) {}

  /**
   * A row that differs. Long text is cut to the part around its first difference.
   *
   * @param change the word "added", "removed" or "changed"
   * @param key the text of its key, with a comma between columns; empty if it has none
   * @param cells its first cells, and those that changed
   */
  public record Sample(String change, String key, List<Cell> cells) {}

  /**
   * One column of a sample.
   *
   * @param column its index in {@link DiffFigures#columns}
   * @param before its text in the old table; null for null, and in an added row
   * @param after its text in the new table; null for null, and in a removed row
   * @param changed whether it differs in a changed row
   */
  public record Cell(
      int column, @Nullable String before, @Nullable String after, boolean changed) {}
}
