package io.overlap.sql;

/** Draws the leaves of a random plan: the relations that read tables and ranges. */
final class PlanSources {
  private final Choices choose;
  private final PlanColumns columns;

  PlanSources(Choices choose, PlanColumns columns) {
    this.choose = choose;
    this.columns = columns;
  }

  String draw() {
    return switch (choose.below(20)) {
      case 0, 1, 2, 3, 4, 5 -> range();
      case 6, 7 -> prunedFact();
      case 8 -> fileNames();
      case 9 -> positional();
      default -> "SELECT %s, v FROM %s%s".formatted(columns.stored(), table(), filter());
    };
  }

  /** Under ANSI it fails on one row, unless the filter removes that row. */
  String failing() {
    return "SELECT %s, 60 div (id - %d) AS v FROM %s%s"
        .formatted(columns.stored(), choose.below(40), table(), filter());
  }

  private String table() {
    return choose.of("t0", "t0", "t1", "t1", "fact");
  }

  private String filter() {
    return switch (choose.below(16)) {
      // No rows, which Spark finds out only by running the scan.
      case 0 -> " WHERE id % 50 = 49";
      case 1 -> " WHERE id = " + choose.below(40);
      case 2, 3, 4 -> " WHERE id < " + choose.below(30);
      case 5 -> " WHERE p = " + choose.below(4);
      case 6 -> " WHERE v > " + choose.below(5);
      default -> "";
    };
  }

  /**
   * A query of {@code range}: its columns are mostly not nullable, and Spark knows its row count.
   */
  private String range() {
    int first = choose.below(9);
    String rows = choose.of("0", "1", "3", "4", "6", "7", "12", "25", "25", "50");
    return "SELECT %s FROM range(%d, %2$d + %s, 1, %d)"
        .formatted(columns.computedFrom("id"), first, rows, 1 + choose.below(2));
  }

  /** Dynamic pruning can skip partitions, through a set operator on either side of the join. */
  private String prunedFact() {
    String fact =
        choose
            .of(
                "SELECT %s, v, p FROM fact",
                "SELECT DISTINCT %s, v, p FROM fact",
                "SELECT %s, v, p FROM fact WHERE v NOT IN (SELECT id FROM range(2))",
                "SELECT %s, v, p FROM fact ANTI JOIN range(2) r ON v = r.id")
            .formatted(columns.stored());
    String dimension =
        choose
            .of(
                "SELECT p FROM t0 WHERE id = %d",
                "SELECT DISTINCT p FROM t0 WHERE id IN (%d, %d)",
                "SELECT DISTINCT p FROM t0 WHERE id = %d UNION SELECT p FROM t1 WHERE id = %d",
                "SELECT p FROM t0 WHERE id IN (%d, 1) EXCEPT SELECT p FROM t1 WHERE id = %d")
            .formatted(choose.below(40), choose.below(40));
    return choose
        .of(
            "SELECT a, b, v FROM (%s) f JOIN (%s) d ON f.p = d.p",
            "SELECT /*+ BROADCAST(d) */ a, b, v FROM (%s) f JOIN (%s) d ON f.p = d.p",
            "SELECT a, b, v FROM (%s) WHERE p IN (%s)")
        .formatted(fact, dimension);
  }

  /** Above a shuffle, Spark gives the empty string as the file's name. */
  private String fileNames() {
    return "SELECT %s, bigint(pmod(hash(input_file_name()), 97)) AS v FROM %s%s"
        .formatted(
            columns.stored(),
            table(),
            choose.of(
                "",
                " WHERE id IN (SELECT id FROM range(30))",
                " l ANTI JOIN range(9) r ON l.id = r.id"));
  }

  /** A query whose rows depend on how the scan is divided into tasks. */
  private String positional() {
    return choose
        .of(
            "SELECT %s, v FROM %s WHERE rand(%d) < 0.6",
            "SELECT %s, v FROM %s TABLESAMPLE (60 PERCENT) REPEATABLE (%d)",
            "SELECT %s, bigint(spark_partition_id()) AS v FROM %s",
            "SELECT %s, monotonically_increasing_id() %% 11 AS v FROM %s")
        .formatted(columns.stored(), table(), choose.below(100));
  }
}
