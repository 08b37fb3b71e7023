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
  REGIONS,
  TOP,
  DEDUPE,
  LATEST,
  MOST_CLICKED,
  DIFF,
  TOLERANT_DIFF,
  UNSEEN;

  /** Whether it asks for one row of each key of the first side. */
  boolean dedupes() {
    return this == DEDUPE || this == LATEST || this == MOST_CLICKED;
  }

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
      case TOP ->
          Optional.of(
              """
              SELECT key, count(*) AS count FROM (SELECT key FROM a UNION ALL SELECT key FROM b)
              GROUP BY key ORDER BY count(*) DESC, key LIMIT 100
              """);
      // Spark has no such SQL, and calls dropDuplicates.
      case DEDUPE -> Optional.of("SELECT DISTINCT ON (key) * FROM a");
      // These times are all spelled alike, so the peers can order them as text and parse none.
      case LATEST -> Optional.of(highest("time", "key, id, time, category, price"));
      case MOST_CLICKED -> Optional.of(highest("clicks", "key, id, clicks, score, country"));
      case DIFF -> Optional.of(changes(""));
      case APPROXIMATE, TOLERANT_DIFF, UNSEEN -> Optional.empty();
    };
  }

  /** The query as a join, with a hint that Spark follows and DuckDB reads as a comment. */
  Optional<String> hashJoinSql() {
    String select = "SELECT /*+ SHUFFLE_HASH(b) */ ";
    String on = " JOIN b ON a.key = b.key";
    return switch (this) {
      case INTERSECT -> Optional.of(select + "DISTINCT a.key FROM a SEMI" + on);
      case SUBTRACT -> Optional.of(select + "DISTINCT a.key FROM a ANTI" + on);
      case SUBTRACT_ROWS -> Optional.of(select + "a.* FROM a ANTI" + on);
      case DIFF -> Optional.of(changes("/*+ SHUFFLE_HASH(b) */"));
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

  private static String highest(String order, String columns) {
    return """
        SELECT %s FROM (SELECT *, row_number() OVER (PARTITION BY key ORDER BY %s DESC) AS place FROM a)
        WHERE place = 1
        """
        .formatted(columns, order);
  }

  private static String changes(String hint) {
    return """
        SELECT %s CASE WHEN a.id IS NULL THEN 'added' WHEN b.id IS NULL THEN 'removed' ELSE 'after' END AS change,
          coalesce(a.id, b.id) AS id, a.key AS old_key, a.clicks AS old_clicks, a.score AS old_score,
          a.country AS old_country, b.key, b.clicks, b.score, b.country
        FROM a FULL OUTER JOIN b ON a.id = b.id
        WHERE a.key IS DISTINCT FROM b.key OR a.clicks IS DISTINCT FROM b.clicks
          OR a.score IS DISTINCT FROM b.score OR a.country IS DISTINCT FROM b.country
        """
        .formatted(hint);
  }
}
