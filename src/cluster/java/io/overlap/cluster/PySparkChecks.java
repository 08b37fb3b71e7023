package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.store.BloomFilter;
import io.overlap.store.IntegerSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The plug-in and the SQL functions under real PySpark. */
class PySparkChecks {
  private static final Path QUERIES = Path.of("src/cluster/python/queries.py").toAbsolutePath();

  @ParameterizedTest
  @EnumSource
  void queriesRunOnTwoExecutors(Spark spark) throws Exception {
    try (var cluster = new Standalone(spark);
        Child python =
            submit(cluster, spark)
                .set("spark.log.level", "WARN")
                .withJar(QUERIES)
                .command(cluster.folder())) {
      assertThat(python.exitCode()).as(python::tail).isZero();
      assertThat(python.log()).contains("Checked on pyspark.sql.session");
      assertThat(matches("\"Executor ID\":\"(\\d+)\",\"Host\"", events(cluster.folder())))
          .contains("0", "1");
    }
  }

  @Test
  void queriesRunThroughAConnectServerWhichKeepsNoShuffleFiles() throws Exception {
    try (var cluster = new Standalone(Spark.FOUR);
        Child server =
            submit(cluster, Spark.FOUR)
                // A garbage collection would remove the files too.
                .set("spark.cleaner.referenceTracking", false)
                .set("spark.connect.grpc.binding.address", "127.0.0.1")
                .set("spark.connect.grpc.binding.port", 0)
                .server("org.apache.spark.sql.connect.service.SparkConnectServer")) {
      String address = server.awaitLog("(?<=Spark Connect server started at: )\\S+:\\d+");
      assertThat(address).startsWith("127.0.0.1:");
      Path folder = cluster.folder();
      ProcessBuilder client =
          Spark.FOUR.python(QUERIES + "", folder + "", folder + "/worker-*/scratch/**/shuffle_*");
      client.environment().put("SPARK_REMOTE", "sc://" + address);

      try (var python = new Child(client, folder)) {
        assertThat(python.exitCode()).as(python::tail).isZero();
        assertThat(python.log()).contains("Checked on pyspark.sql.connect.session");
        assertThat(python.log()).contains("Waiting for the removal of shuffle");
      }
    }
  }

  /** {@code -Dpython.plans=N} and {@code -Dseed=S} run the plans of the N seeds from S on. */
  @Test
  void randomPlansWithAPythonUdfGiveSparksOutcome() throws Exception {
    String plans = System.getProperty("python.plans", "6");
    Path folder = Child.folder("plans");
    ProcessBuilder process =
        Spark.FOUR.python(
            QUERIES.resolveSibling("random_plans.py").toString(),
            Spark.FOUR.jar() + ":" + Path.of("target/test-classes").toAbsolutePath(),
            folder.toString(),
            System.getProperty("seed", "1"),
            plans);

    try (var python = new Child(process, folder)) {
      assertThat(python.exitCode()).as(python::tail).isZero();
      assertThat(python.log()).contains("Compared " + plans + " plans");
    }
  }

  /** Saves the filter and the bitmap that {@code queries.py} tests against, and sets up its run. */
  private static Submit submit(Standalone cluster, Spark spark) throws Exception {
    var bitmap = new IntegerSet();
    BloomFilter filter = BloomFilter.create(1000, 0.01);
    for (int member = 0; member < 7000; member += 7) {
      bitmap.add(member);
      filter.add(Integer.toString(member));
    }
    bitmap.save(cluster.folder().resolve("members.roaring"));
    filter.save(cluster.folder().resolve("members.bloom"));

    Submit submit = cluster.submit();
    eventLog(cluster.folder()).forEach(submit::set);
    return submit
        .withJars(spark.jar().toString())
        .withEnvironment("PYSPARK_PYTHON", Spark.interpreter())
        .set("spark.sql.extensions", "io.overlap.sql.OverlapExtensions")
        .set("spark.sql.catalog.overlap", "io.overlap.sql.OverlapFunctions")
        .set("spark.scheduler.minRegisteredResourcesRatio", 1)
        .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "300s");
  }

  private static Map<String, String> eventLog(Path folder) throws IOException {
    return Map.of(
        "spark.eventLog.enabled", "true",
        "spark.eventLog.dir", Files.createDirectory(folder.resolve("events")).toString(),
        "spark.eventLog.compress", "false",
        "spark.eventLog.rolling.enabled", "false");
  }

  private static String events(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("events"))) {
      return Files.readString(
          files.filter(file -> !file.toString().endsWith(".crc")).findAny().orElseThrow());
    }
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
