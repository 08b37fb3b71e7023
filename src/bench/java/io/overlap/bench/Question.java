package io.overlap.bench;

import java.util.Optional;

/**
 * What a job asks, in each peer's language. The SQL is valid in both Spark and DuckDB, over views
 * {@code a} and {@code b} that have a column {@code key}.
 */
enum Question {
  INTERSECT,
  SUBTRACT,
  UNION,
  SORTED_UNION,
  APPROXIMATE,
  ONCE,
  SUBTRACT_ROWS,
  REGIONS;

  /** The plain SQL. A region is numbered by its sides: 1 for a, 2 for b, 3 for both. */
  Optional<String> sql() {
    return switch (this) {
      case INTERSECT -> Optional.of("SELECT key FROM a INTERSECT SELECT key FROM b");
      case SUBTRACT -> Optional.of("SELECT key FROM a EXCEPT SELECT key FROM b");
      case UNION -> Optional.of("SELECT key FROM a UNION SELECT key FROM b");
      case SORTED_UNION -> UNION.sql().map(union -> union + " ORDER BY key");
      case ONCE -> Optional.of("SELECT key FROM a GROUP BY key HAVING count(*) = 1");
      case SUBTRACT_ROWS -> Optional.of("SELECT a.* FROM a ANTI JOIN b ON a.key = b.key");
      case REGIONS ->
          Optional.of(
              """
              SELECT concat(region, ' ', count(*)) AS key FROM (
                SELECT bit_or(side) AS region
                FROM (SELECT key, 1 AS side FROM a UNION ALL SELECT key, 2 AS side FROM b)
                GROUP BY key)
              GROUP BY region
              """);
      case APPROXIMATE -> Optional.empty();
    };
  }

  /** The same as a join, with a hint that Spark follows and DuckDB reads as a comment. */
  Optional<String> hashJoinSql() {
    String select = "SELECT /*+ SHUFFLE_HASH(b) */ ";
    String on = " JOIN b ON a.key = b.key";
    return switch (this) {
      case INTERSECT -> Optional.of(select + "DISTINCT a.key FROM a SEMI" + on);
      case SUBTRACT -> Optional.of(select + "DISTINCT a.key FROM a ANTI" + on);
      case SUBTRACT_ROWS -> Optional.of(select + "a.* FROM a ANTI" + on);
      default -> Optional.empty();
    };
  }

  /** A shell script that prints the answer, given folders $A, $B and $T and a function distinct. */
  Optional<String> shell() {
    String sortBoth = "distinct \"$A\"/part-* >\"$T/a\"; distinct \"$B\"/part-* >\"$T/b\"; ";
    return switch (this) {
      case INTERSECT -> Optional.of(sortBoth + "comm -12 \"$T/a\" \"$T/b\"");
      case SUBTRACT -> Optional.of(sortBoth + "comm -23 \"$T/a\" \"$T/b\"");
      case UNION, SORTED_UNION -> Optional.of("distinct \"$A\"/part-* \"$B\"/part-*");
      default -> Optional.empty();
    };
  }
}
