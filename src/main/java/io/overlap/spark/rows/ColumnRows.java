package io.overlap.spark.rows;

import java.util.List;

/**
 * The rows of some {@code columns} from one index up to another, valid until their reader goes on.
 */
public record ColumnRows(List<ColumnValues> columns, int from, int toExclusive) {
  public int size() {
    return toExclusive - from;
  }
}
