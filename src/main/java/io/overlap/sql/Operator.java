package io.overlap.sql;

import io.overlap.kernel.keys.Selection;

/** What an {@link OverlapExec} computes. */
public enum Operator {
  INTERSECT("OverlapIntersect"),
  EXCEPT("OverlapExcept"),
  INTERSECT_ALL("OverlapIntersectAll"),
  EXCEPT_ALL("OverlapExceptAll"),
  UNION("OverlapUnion"),
  SEMI_JOIN("OverlapSemiJoin"),
  ANTI_JOIN("OverlapAntiJoin");

  private final String nodeName;

  Operator(String nodeName) {
    this.nodeName = nodeName;
  }

  /** Its name in plans and in the Spark UI. */
  String nodeName() {
    return nodeName;
  }

  String sql() {
    return name().replace('_', ' ');
  }

  /** Whether it gives whole rows of its first child, rather than keys. */
  boolean isJoin() {
    return this == SEMI_JOIN || this == ANTI_JOIN;
  }

  Selection selection() {
    return switch (this) {
      case INTERSECT, SEMI_JOIN -> Selection.intersect(2);
      case EXCEPT, ANTI_JOIN -> Selection.subtract();
      case INTERSECT_ALL -> Selection.intersectAll(2);
      case EXCEPT_ALL -> Selection.subtractAll();
      // Only a selection that counts combines repeated keys before the shuffle, as Spark does.
      case UNION -> Selection.count(1, Long.MAX_VALUE);
    };
  }
}
