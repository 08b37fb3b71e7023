package io.overlap.sql.task;

import io.overlap.kernel.keys.Selection;

/** What the plug-in computes from the blocks of a partition. */
public enum Operator {
  INTERSECT("OverlapIntersect", "INTERSECT"),
  EXCEPT("OverlapExcept", "EXCEPT"),
  INTERSECT_ALL("OverlapIntersectAll", "INTERSECT ALL"),
  EXCEPT_ALL("OverlapExceptAll", "EXCEPT ALL"),
  UNION("OverlapUnion", "UNION"),
  DISTINCT("OverlapDistinct", "DISTINCT"),
  COUNT("OverlapCount", "count(*) by key"),
  FIRST("OverlapFirst", "dropDuplicates"),
  ROW_NUMBER("OverlapRowNumber", "row_number() = 1"),
  SEMI_JOIN("OverlapSemiJoin", "SEMI JOIN"),
  ANTI_JOIN("OverlapAntiJoin", "ANTI JOIN"),
  NOT_IN("OverlapNotIn", "NOT IN");

  private final String nodeName;
  private final String sql;

  Operator(String nodeName, String sql) {
    this.nodeName = nodeName;
    this.sql = sql;
  }

  /** The operator's name in plans and in the Spark UI. */
  public String nodeName() {
    return nodeName;
  }

  /** The operator's name in the log. */
  public String sql() {
    return sql;
  }

  /** Whether it has a left and a right input, each with an exchange of its own. */
  public boolean isJoin() {
    return this == INTERSECT || this == EXCEPT || joinsRows();
  }

  /** Whether it gives the left rows whose keys the right input has, or lacks. */
  public boolean joinsRows() {
    return this == SEMI_JOIN || this == ANTI_JOIN || this == NOT_IN;
  }

  /** What it needs of its left input, 0, or its right one. */
  public Contents contents(int side) {
    return switch (this) {
      case INTERSECT, EXCEPT, UNION, DISTINCT -> Contents.KEYS;
      case INTERSECT_ALL, EXCEPT_ALL, COUNT -> Contents.COUNTS;
      case FIRST, ROW_NUMBER -> Contents.FIRST_ROWS;
      case SEMI_JOIN, ANTI_JOIN -> side == 0 ? Contents.ROWS : Contents.KEYS;
      case NOT_IN -> side == 0 ? Contents.ROWS : Contents.KEYS_AND_NULLS;
    };
  }

  /** How the operator's hash set merges the occurrences of a key, and which keys it keeps. */
  Selection selection() {
    return switch (this) {
      case INTERSECT -> Selection.intersect(2);
      case EXCEPT -> Selection.subtract();
      case INTERSECT_ALL -> Selection.intersectAll(2);
      case EXCEPT_ALL -> Selection.subtractAll();
      default -> contents(1).selection();
    };
  }
}
