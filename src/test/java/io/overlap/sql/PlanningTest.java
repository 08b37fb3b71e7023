package io.overlap.sql;

import static io.overlap.sql.PluginSession.BROADCAST_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.sql.task.Operator;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which plans the engine gets, and which stay with Spark. */
class PlanningTest {
  @TempDir static Path folder;

  private final PluginSession session = new PluginSession();
  private final SparkSession spark = session.spark;

  @BeforeAll
  static void write() {
    for (int first : new int[] {0, 20}) {
      new PluginSession()
          .spark
          .range(first, first + 40, 1, 1)
          .selectExpr("id", "concat('u', nullif(id % 30, 25)) AS email", "id % 2 AS day")
          .write()
          .partitionBy("day")
          .parquet(folder + "/" + first);
    }
  }

  @BeforeEach
  void read() {
    spark.read().parquet(folder + "/0").createOrReplaceTempView("a");
    spark.read().parquet(folder + "/20").createOrReplaceTempView("b");
  }

  @Test
  void theFoldersOfItsShuffleFilesArePrivate() throws Exception {
    Path local = SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].toPath();
    Files.setPosixFilePermissions(local, PosixFilePermissions.fromString("rwxr-xr-x"));

    spark.table("a").intersect(spark.table("b")).count();

    assertThat(Files.getPosixFilePermissions(local))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void theDataFrameMethodsRunOnTheEngine() {
    Dataset<Row> a = spark.table("a");
    Dataset<Row> b = spark.table("b");

    assertThat(
            List.of(
                a.intersect(b),
                a.except(b),
                a.intersectAll(b),
                a.exceptAll(b),
                a.union(b).distinct(),
                a.distinct(),
                a.groupBy("email").count(),
                a.dropDuplicates("email"),
                a.selectExpr("*", "row_number() OVER (PARTITION BY email ORDER BY id) AS n")
                    .where("n = 1"),
                a.join(b, "email", "left_semi"),
                a.join(b, "email", "left_anti"),
                a.where("email NOT IN (SELECT email FROM b)")))
        .flatMap(PluginSession::operators)
        .containsExactly(Operator.values());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INTERSECT | SELECT count(*) FROM (SELECT id, id FROM a INTERSECT SELECT id, day FROM b)
          EXCEPT | SELECT email FROM a GROUP BY email EXCEPT SELECT email FROM b WHERE id < 40
          EXCEPT | SELECT DISTINCT email FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.email = b.email)
          EXCEPT | SELECT -double(id), id FROM range(30) EXCEPT SELECT double(day), id - 20 FROM b
          EXCEPT_ALL | SELECT day FROM a UNION ALL SELECT id FROM a EXCEPT ALL SELECT day FROM b
          EXCEPT_ALL | SELECT count(*) FROM (SELECT email FROM a EXCEPT ALL SELECT email FROM b)
          INTERSECT_ALL | SELECT count(*) FROM a GROUP BY email INTERSECT ALL SELECT id % 3 FROM b
          SEMI_JOIN | SELECT * FROM a WHERE day = 1 AND id + 1 IN (SELECT id * 2 FROM b)
          ANTI_JOIN | SELECT * FROM (SELECT * FROM a WHERE day = 7) ANTI JOIN b USING (email)
          ANTI_JOIN | SELECT * FROM (SELECT *, rand(1) FROM a WHERE id < 30) ANTI JOIN b USING (id)
          ANTI_JOIN | SELECT * FROM a LEFT JOIN b ON a.email = b.email WHERE b.email IS NULL
          ANTI_JOIN | SELECT a.id FROM a LEFT JOIN range(9) r ON a.day + 8 = r.id WHERE r.id IS NULL
          DISTINCT | SELECT DISTINCT upper(email), id % 2 FROM a
          DISTINCT | SELECT count(DISTINCT email, day) + 1 FROM a
          DISTINCT | SELECT count(DISTINCT email) FROM a WHERE id < 0
          DISTINCT | SELECT id % 3, count(DISTINCT email) FROM a GROUP BY 1
          DISTINCT | SELECT count(DISTINCT email), count(DISTINCT day) FROM a
          COUNT | SELECT email, count(*) FROM a GROUP BY email HAVING count(*) > 1
          FIRST | SELECT id, first(map(day, email)), first(null) FROM a GROUP BY id
          ROW_NUMBER | SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY day ORDER BY email DESC NULLS FIRST, id) n FROM a) WHERE n < 2 AND id > 0
          NOT_IN | SELECT * FROM a WHERE email NOT IN (SELECT email FROM b)
          NOT_IN | SELECT * FROM a WHERE email NOT IN (SELECT email FROM b WHERE id < 24)
          NOT_IN | SELECT * FROM a WHERE email NOT IN (SELECT email FROM b WHERE id < 0)
          UNION | SELECT (SELECT sum(id) FROM (SELECT id FROM a UNION SELECT id FROM b))
          """)
  void soDoTheShapesThatTheOptimizerMakesOfThem(Operator operator, String query) {
    // Adaptive execution would drop an operator whose input turns out empty.
    spark.conf().set("spark.sql.adaptive.enabled", false);

    assertThat(session.agreesWithSpark(query)).startsWith(operator);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          is more than equal keys | SELECT * FROM a SEMI JOIN b ON a.email = b.email AND a.id < b.id
          is more than equal keys | SELECT * FROM a WHERE (id, email) NOT IN (SELECT id, email FROM b)
          has a join hint | SELECT /*+ MERGE(b) */ * FROM a ANTI JOIN b USING (email)
          values of type VOID | SELECT id, null FROM a UNION SELECT id, null FROM b
          nondeterministic expression reads | SELECT id, floor(rand(1)) FROM a SEMI JOIN b USING (id)
          already partitioned by the key | SELECT DISTINCT a.id, b.day FROM a JOIN b USING (id)
          already partitioned by the key | SELECT * FROM (SELECT id, max(day) FROM a GROUP BY id) ANTI JOIN b USING (id)
          computes more than that | SELECT count(DISTINCT email), max(id) FROM a
          no PARTITION BY | SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) n FROM a) WHERE n = 1
          cannot order values of type ARRAY | SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY day ORDER BY array(id)) n FROM a) WHERE n = 1
          has merged it | SELECT * FROM VALUES 1, 1, 2 EXCEPT ALL SELECT 1
          """)
  void theLogSaysWhyAnOperatorIsLeftToSpark(String reason, String query) {
    assertThat(logOfLeaving(query)).contains("to Spark: ", reason);
  }

  @Test
  void whatSparkCanBroadcastIsLeftToIt() {
    spark.conf().set(BROADCAST_BYTES, "10m");

    assertThat(logOfLeaving("SELECT * FROM a SEMI JOIN b USING (id)"))
        .contains("Left SEMI JOIN of ", "to Spark: its right side is small enough");
  }

  @Test
  void aSettingLogsEachOperatorOnceAsAWarning() {
    String query =
        "SELECT DISTINCT email FROM (SELECT /*+ MERGE(b) */ * FROM a ANTI JOIN b USING (id))";
    assertThat(logOf(Level.WARN, () -> spark.sql(query).collectAsList())).isEmpty();
    spark.conf().set(Settings.EXPLAIN, true);

    assertThat(
            logOf(Level.WARN, () -> spark.sql(query).collectAsList())
                .replace("file:" + folder, "")
                .lines())
        .containsExactly(
            "Left ANTI JOIN of /0, /20 to Spark: it has a join hint.", "Took DISTINCT of /0, /20.");
  }

  @Test
  void theLogHidesWhatSparksPlansHide() {
    spark.conf().set("spark.sql.redaction.string.regex", folder.getFileName().toString());

    assertThat(logOf(Level.INFO, () -> spark.table("a").distinct().collectAsList()))
        .contains("Took DISTINCT of file:", "(redacted)/0")
        .doesNotContain(folder.getFileName().toString());
  }

  // Releases of Spark differ in whether the two zeros are equal here.
  @Test
  void notInComparesZerosAsSparkDoes() {
    session.agreesWithSpark("SELECT id FROM a WHERE -(id / 2) NOT IN (SELECT day / 3 FROM b)");
  }

  @Test
  void aLeftJoinWhoseMatchedRowsCanPassTheTestIsNoAntiJoin() {
    assertThat(
            session.agreesWithSpark("SELECT * FROM a LEFT JOIN b USING (id) WHERE b.email IS NULL"))
        .isEmpty();
    assertThat(
            session.agreesWithSpark(
                "SELECT * FROM a LEFT JOIN b ON a.email <=> b.email WHERE b.email IS NULL"))
        .isEmpty();
  }

  @Test
  void soIsABucketedTable() {
    spark.table("b").write().option("path", folder + "/c").bucketBy(2, "id").saveAsTable("c");
    try {
      assertThat(logOfLeaving("SELECT * FROM a SEMI JOIN c USING (id)")).contains("bucketed");
    } finally {
      spark.sql("DROP TABLE c");
    }
  }

  @Test
  void adaptiveExecutionStillImprovesTheRestOfAQuery() {
    spark.conf().set(BROADCAST_BYTES, 200);
    Dataset<Row> result =
        spark.sql(
            """
            SELECT b.id FROM (SELECT id FROM a WHERE id < 3) few JOIN b ON b.id = few.id + 20
            UNION ALL (SELECT id FROM a EXCEPT SELECT id FROM b)
            """);

    assertThat(result.collectAsList()).hasSize(3 + 20);
    assertThat(plan(result).toString().split("Initial Plan", -1))
        .satisfiesExactly(
            last -> assertThat(last).contains("BroadcastHashJoin", "OverlapExcept"),
            first -> assertThat(first).contains("SortMergeJoin"));
  }

  @Test
  void aStreamIsLeftToSpark() throws Exception {
    Dataset<Row> stream =
        spark.readStream().schema(spark.table("a").schema()).parquet(folder + "/0");
    var query =
        stream.union(stream).distinct().writeStream().format("memory").queryName("seen").start();
    try {
      query.processAllAvailable();
      assertThat(spark.table("seen").count()).isEqualTo(40);
      assertThat(query.lastProgress().stateOperators()).hasSize(1);
    } finally {
      query.stop();
    }
  }

  @Test
  void scansArePrunedAndExplainingStartsNoJob() {
    int jobsBefore = spark.sparkContext().dagScheduler().numTotalJobs();
    String query =
        "SELECT * FROM (SELECT id, day FROM a EXCEPT SELECT id, day FROM b) WHERE day = 1 AND id > 5";
    String explained = spark.sql("EXPLAIN FORMATTED " + query).collectAsList().get(0).getString(0);

    assertThat(explained)
        .contains("OverlapExcept", "GreaterThan(id,5)", "ReadSchema: struct<id:bigint>")
        .containsPattern("PartitionFilters: .*day#\\d+ = 1")
        .doesNotContain("email");
    assertThat(plan(spark.sql(query)).toJSON()).contains("ReduceExec");
    assertThat(spark.sparkContext().dagScheduler().numTotalJobs()).isEqualTo(jobsBefore);
  }

  @Test
  void plansHaveTheSameResultOnlyIfTheirOperatorsAndKeysAgree() {
    String query = "SELECT id, id + 1 FROM a %s SELECT %s FROM b";
    SparkPlan plan = plan(spark.sql(query.formatted("EXCEPT", "id, -id")));

    assertThat(plan.sameResult(plan(spark.sql(query.formatted("EXCEPT", "id, -id"))))).isTrue();
    assertThat(plan.sameResult(plan(spark.sql(query.formatted("EXCEPT", "-id, id"))))).isFalse();
    assertThat(plan.sameResult(plan(spark.sql(query.formatted("INTERSECT", "id, -id"))))).isFalse();
  }

  @Test
  void theSettingIsTrueOrFalse() {
    spark.conf().set(Settings.ENABLED, "off");

    assertThatThrownBy(() -> spark.sql("SELECT id FROM a UNION SELECT id FROM b").count())
        .hasMessage("spark.overlap.sql.enabled is 'off'. Set it to true or false.");
    spark.sql("SET spark.overlap.sql.enabled = false");
    assertThat(spark.sql("SELECT id FROM a UNION SELECT id FROM b").count()).isEqualTo(60);
  }

  @Test
  void theManualsExamplesGiveWhatItShows() throws IOException {
    var examples =
        Pattern.compile("(?s)```sql\n(.*?)```\n\n```text\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/sql.md")));
    spark.conf().unset(BROADCAST_BYTES);
    spark.conf().set("spark.sql.shuffle.partitions", 200);

    assertThat(examples.results().toList())
        .isNotEmpty()
        .allSatisfy(
            example ->
                assertThat(
                        String.join("\n", PluginSession.sortedRows(spark.sql(example.group(1))))
                            .replaceAll("#\\d+L?|, \\[plan_id=\\d+]", ""))
                    .isEqualToIgnoringWhitespace(example.group(2)));
  }

  private String logOfLeaving(String query) {
    return logOf(Level.INFO, () -> assertThat(session.agreesWithSpark(query)).isEmpty());
  }

  private static String logOf(Level level, Runnable action) {
    var log = new StringWriter();
    var appender = WriterAppender.newBuilder().setName("test").setTarget(log).build();
    var logger = (Logger) LogManager.getLogger("io.overlap.sql");
    appender.start();
    logger.addAppender(appender);
    logger.setAdditive(false);
    logger.setLevel(level);
    try {
      action.run();
    } finally {
      logger.removeAppender(appender);
    }
    return log.toString();
  }

  private static SparkPlan plan(Dataset<?> frame) {
    return frame.queryExecution().executedPlan();
  }
}
