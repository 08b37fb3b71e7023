package io.overlap.cli;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar, started by {@code scripts/overlap} through a link from another folder. */
@Timeout(600)
class LauncherIT {
  @TempDir Path folder;

  @BeforeEach
  void linkLauncher() throws IOException {
    Files.createSymbolicLink(
        folder.resolve("overlap"), Path.of("scripts/overlap").toAbsolutePath());
  }

  @Test
  void helpAndUsageErrorsStartNoSpark() throws Exception {
    String logClasses = "OVERLAP_JAVA_OPTS=-Xlog:class+load:file=loaded ./overlap ";
    String noSpark = "org.apache.spark.SparkContext ";

    assertThat(shell(logClasses + "--help").out()).startsWith("Usage: overlap");
    assertThat(folder.resolve("loaded")).content().contains("RootCommand").doesNotContain(noSpark);
    assertThat(shell(logClasses + "intersect a b c").exitCode()).isEqualTo(2);
    assertThat(folder.resolve("loaded")).content().contains("RootCommand").doesNotContain(noSpark);
    assertThat(shell("./overlap --version").out()).matches("overlap \\d+\\.\\d+\\S+\n");
    assertThat(shell("OVERLAP_MEMORY=100m ./overlap --help").err()).contains("at least 512m");
  }

  @Test
  void endsQuietlyWhenPipedToHeadUnderKryoAndAnAsciiLocale() throws Exception {
    file(folder, "a", numbers(100_000));
    Shell ran =
        shell(
            """
            name=$'caf\\303\\251 1:2.txt'
            mv a "$name"
            LC_ALL=C ./overlap intersect "$name" caf* --sort --prefilter on --bucket-memory 1m --buckets 1 \\
              --conf spark.serializer=org.apache.spark.serializer.KryoSerializer | head -3
            """);
    assertThat(ran.exitCode()).as(ran.err()).isZero();
    assertThat(ran.out()).isEqualTo("0\n1\n10\n");
    assertThat(ran.err())
        .contains("intersect: 100,000 keys")
        .doesNotContain("pipe", "WARN", "\u001B");
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void runsOnManyCoresWithTheSmallestHeapAndTripsAGuard() throws Exception {
    file(folder, "a", numbers(2_000_000));
    Shell ran =
        shell(
            "OVERLAP_MEMORY=512m OVERLAP_MASTER='local[64]' ./overlap union a --split-size 100k --max-result 9 -o out --report report.json");
    assertThat(ran.exitCode()).as(ran.err()).isEqualTo(3);
    assertThat(json(folder.resolve("report.json")).at("/result/count").asInt())
        .isEqualTo(2_000_000);
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void saysSoWhenATaskRunsOutOfMemory() throws Exception {
    Shell ran =
        shell(
            "truncate -s 255m a; OVERLAP_MEMORY=512m ./overlap union a --max-key-size 256m --split-size 1g --report report.json");
    assertThat(ran.exitCode()).as(ran.err()).isOne();
    assertThat(ran.err()).contains("Raise OVERLAP_MEMORY").doesNotContain("\tat ");
    assertThat(json(folder.resolve("report.json")).get("status").asText()).isEqualTo("failed");
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void passesTheJvmWhatSparkSubmitWould() throws IOException {
    // Overlap needs none of these. They make some JDK print a warning, or are only in Spark 3.5.
    List<String> leftOut =
        List.of(
            "--add-modules=jdk.incubator.vector",
            "--add-opens=java.base/sun.security.action=ALL-UNNAMED",
            "-Djdk.reflect.useDirectMethodHandle=false");
    assertThat(List.of(JavaModuleOptions.defaultModuleOptions().split(" ")))
        .filteredOn(option -> !leftOut.contains(option))
        .isSubsetOf(Files.readAllLines(Path.of("conf/jvm.options")));
  }

  private static String numbers(int count) {
    return IntStream.range(0, count).mapToObj(number -> number + "\n").collect(joining());
  }

  private Shell shell(String script) throws IOException, InterruptedException {
    return Shell.run(folder, script);
  }
}
