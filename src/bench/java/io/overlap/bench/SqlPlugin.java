package io.overlap.bench;

import com.sun.management.OperatingSystemMXBean;
import io.overlap.model.OverlapException;
import io.overlap.sql.OverlapExtensions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times queries in one session with the plug-in off and on, in turn, and prints the medians. Each
 * run counts and hashes the result's rows, and all runs of a query must agree.
 */
final class SqlPlugin {
  private static final long ROWS = 10_000_000;
  private static final double LEAST_SECONDS = 7;

  // A name, then the query. Table "a" shares half of its rows with "b", and half of "few" is in
  // both.
  private static final String QUERIES =
      """
      intersect-string: SELECT text FROM a INTERSECT SELECT text FROM b
      intersect-long: SELECT id FROM a INTERSECT SELECT id FROM b
      intersect-columns: SELECT id, code, day FROM a INTERSECT SELECT id, code, day FROM b
      except-string: SELECT text FROM a EXCEPT SELECT text FROM b
      except-long: SELECT id FROM a EXCEPT SELECT id FROM b
      except-columns: SELECT id, code, day FROM a EXCEPT SELECT id, code, day FROM b
      intersect-all-string: SELECT text FROM a INTERSECT ALL SELECT text FROM b
      intersect-all-long: SELECT id FROM a INTERSECT ALL SELECT id FROM b
      except-all-string: SELECT text FROM a EXCEPT ALL SELECT text FROM b
      except-all-long: SELECT id FROM a EXCEPT ALL SELECT id FROM b
      union-string: SELECT text FROM a UNION SELECT text FROM b
      semi-join: SELECT * FROM a SEMI JOIN b USING (text)
      anti-join: SELECT * FROM a ANTI JOIN b USING (text)
      few-intersect-large: SELECT text FROM few INTERSECT SELECT text FROM b
      large-except-few: SELECT text FROM a EXCEPT SELECT text FROM few
      large-intersect-few: SELECT text FROM a INTERSECT SELECT text FROM few
      filtered-intersect: SELECT text FROM a INTERSECT SELECT text FROM b WHERE id % 10000 = 1
      filtered-anti-join: SELECT * FROM a ANTI JOIN (SELECT * FROM b WHERE id % 10000 = 1) USING (text)
      repeated-distinct: SELECT DISTINCT code FROM a
      repeated-union-string: SELECT code FROM a UNION SELECT code FROM b
      repeated-union-date: SELECT day FROM a UNION SELECT day FROM b
      repeated-except-all-string: SELECT code FROM a EXCEPT ALL SELECT code FROM b
      repeated-except-all-date: SELECT day FROM a EXCEPT ALL SELECT day FROM b
      """;
  private static final String WARM_UP =
      "SELECT text, id FROM a WHERE id % 5 = 0 EXCEPT SELECT text, id FROM b WHERE id % 5 = 0";

  private SqlPlugin() {}

  private record Run(double seconds, double cpuSeconds, Row answer, boolean usedOverlap) {}

  /** Starts the session in a JVM with only the options that spark-submit would give it. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptions().split(" ")));
    command.add("-Xmx" + Runtime.getRuntime().maxMemory());
    command.add("-Dlog4j2.configurationFile=" + System.getProperty("log4j2.configurationFile"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Session.class.getName()));
    command.addAll(List.of(arguments));
    System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
  }

  /** Takes the folder for the data, then a pattern of the queries' names and the least repeats. */
  public static final class Session {
    private Session() {}

    public static void main(String[] arguments) throws IOException {
      Path data = Path.of(arguments[0]);
      String names = arguments.length > 1 ? arguments[1] : ".*";
      int repeats = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 3;
      try (SparkSession spark =
          SparkPeer.local()
              .config("spark.sql.extensions", OverlapExtensions.class.getName())
              .config("spark.sql.warehouse.dir", data.resolve("warehouse").toString())
              .getOrCreate()) {
        table(spark, data.resolve("a"), 0, ROWS);
        table(spark, data.resolve("b"), ROWS / 2, ROWS);
        table(spark, data.resolve("few"), ROWS - 500, 1000);
        run(spark, WARM_UP, false);
        run(spark, WARM_UP, true);
        System.out.println("| Query | Spark | Plug-in | Ratio | Ratio of CPU time | Run by |");
        System.out.println("|---|--:|--:|--:|--:|---|");
        QUERIES
            .lines()
            .map(line -> line.split(": ", 2))
            .filter(query -> query[0].matches(names))
            .forEach(query -> compare(spark, query[0], query[1], repeats));
      }
    }
  }

  /** Its text has 30 bytes and its ID is random. Its codes and its days have 1,000 values each. */
  private static void table(SparkSession spark, Path folder, long first, long rows) {
    if (!Files.exists(folder.resolve("_SUCCESS"))) {
      spark
          .range(first, first + rows, 1, 4)
          .selectExpr(
              "concat(left(md5(string(id)), 18), '@example.org') AS text",
              "xxhash64(id) AS id",
              "concat('code-', pmod(hash(id), 1000)) AS code",
              "date_from_unix_date(pmod(hash(id, 1), 1000)) AS day")
          .write()
          .mode("overwrite")
          .parquet(folder.toString());
    }
    spark.read().parquet(folder.toString()).createOrReplaceTempView(folder.toFile().getName());
  }

  private static void compare(SparkSession spark, String name, String query, int repeats) {
    List<Run> off = new ArrayList<>();
    List<Run> on = new ArrayList<>();
    while (needsMore(off, repeats) || needsMore(on, repeats)) {
      if (needsMore(off, repeats)) {
        off.add(run(spark, query, false));
      }
      if (needsMore(on, repeats)) {
        on.add(run(spark, query, true));
      }
    }
    if (Stream.concat(off.stream(), on.stream()).map(Run::answer).distinct().count() > 1) {
      throw new OverlapException("The answers to %s differ: %s and %s".formatted(name, off, on));
    }
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %.2f s | %.2f s | %.2f | %.2f | %s |%n",
        name,
        median(off, Run::seconds),
        median(on, Run::seconds),
        median(off, Run::seconds) / median(on, Run::seconds),
        median(off, Run::cpuSeconds) / median(on, Run::cpuSeconds),
        on.get(0).usedOverlap ? "Overlap" : "Spark");
  }

  private static boolean needsMore(List<Run> runs, int repeats) {
    return runs.size() < repeats || runs.stream().mapToDouble(Run::seconds).sum() < LEAST_SECONDS;
  }

  private static Run run(SparkSession spark, String query, boolean isEnabled) {
    spark.conf().set("spark.overlap.sql.enabled", isEnabled);
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long cpuStart = system.getProcessCpuTime();
    long start = System.nanoTime();
    Dataset<Row> digest = spark.sql("SELECT count(*), sum(hash(*)) FROM (" + query + ")");
    Row answer = digest.collectAsList().get(0);
    return new Run(
        (System.nanoTime() - start) / 1e9,
        (system.getProcessCpuTime() - cpuStart) / 1e9,
        answer,
        digest.queryExecution().executedPlan().toString().contains("Overlap"));
  }

  private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
