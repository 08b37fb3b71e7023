package io.overlap.cli;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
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
  void parquetOfPlainColumnsStartsNoSparkSql() throws Exception {
    String table = Path.of("data-gen/samples/a.parquet").toAbsolutePath() + " ";
    String command =
        "OVERLAP_JAVA_OPTS=-Xlog:class+load:file=loaded ./overlap diff --key key " + table + table;
    String sparkSql = "org.apache.spark.sql.internal.SessionState ";

    assertThat(shell(command).err()).contains("0 changed");
    assertThat(folder.resolve("loaded")).content().contains("PageRows").doesNotContain(sparkSql);
    assertThat(shell(command + "--where true").err()).contains("0 changed");
    assertThat(folder.resolve("loaded")).content().contains(sparkSql);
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
            "head -c 255M /dev/zero | tr '\\0' x >a; OVERLAP_MEMORY=512m ./overlap union a --max-key-size 256m --split-size 1g --report report.json");
    assertThat(ran.exitCode()).as(ran.err()).isOne();
    assertThat(ran.err()).contains("Raise OVERLAP_MEMORY").doesNotContain("\tat ");
    assertThat(json(folder.resolve("report.json")).get("status").asText()).isEqualTo("failed");
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void readsStandardInputAndAProcessSubstitutionAndWritesToDevStdout() throws Exception {
    // Opening /dev/stdout anew would truncate the file that the shell appends to.
    Shell ran =
        shell(
            """
            echo earlier >log
            printf 'ann\\nbob\\ncy\\n' | ./overlap subtract - <(printf 'id,name\\n1,bob\\n') \\
              --right-format csv --right-key name --sort -o /dev/stdout --report report.json >>log
            """);
    assertThat(ran.exitCode()).as(ran.err()).isZero();
    assertThat(folder.resolve("log")).hasContent("earlier\nann\ncy\n");
    assertThat(folder.resolve("report.json"))
        .content()
        .contains("standard input", "/dev/fd/")
        .doesNotContain("overlap-scratch");
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void readsANamedPipeByItsSuffixAndWritesToAPipe() throws Exception {
    Shell ran =
        shell(
            """
            mkfifo in.csv.gz
            printf 'id,name\\n1,ann\\n' | gzip | timeout 300 tee in.csv.gz >/dev/null &
            ./overlap union in.csv.gz --key name -o >(tr a-z A-Z)
            """);
    assertThat(ran.exitCode()).as(ran.err()).isZero();
    assertThat(ran.out()).isEqualTo("ANN\n");
  }

  @Test
  void aFullStdoutIsNamedAndNothingIsPublished() throws Exception {
    Shell ran =
        shell("echo ann >a; touch b; ./overlap subtract a b --rows --rest rest.txt >/dev/full");
    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(ran.err()).contains("Cannot write to stdout").doesNotContain("scratch");
    assertThat(folder.resolve("rest.txt")).doesNotExist();
  }

  @Test
  void refusalsNameStandardInput() throws Exception {
    Shell ran =
        shell(
            """
            ./overlap intersect - /dev/stdin < <(echo ann); echo $?
            ./overlap union - --conf spark.io.encryption.enabled=true <<<ann; echo $?
            ./overlap union - <&-; echo $?
            ./overlap union - --integers <<<ann; echo $?
            """);
    assertThat(ran.out()).as(ran.err()).isEqualTo("2\n2\n1\n2\n");
    assertThat(ran.err())
        .contains(
            "can be read only once",
            "copied to disk unencrypted",
            "Cannot copy standard input",
            "overlap: standard input, line 1:");
    assertThat(folder.resolve("scratch")).isEmptyDirectory();
  }

  @Test
  void evaluatesSqlInUtcWhateverTheMachinesZone() throws Exception {
    file(folder, "a.csv", "at\n2024-01-31T15:00:00Z\n2024-01-31T20:00:00Z\n");
    Shell ran =
        shell(
            """
            keys() {
              TZ=Asia/Shanghai ./overlap union a.csv --sort --key-expr 'string(timestamp(at))' \\
                --where 'day(timestamp(at)) = 31' "$@"
            }
            keys && echo && keys --conf spark.sql.session.timeZone=Asia/Shanghai
            """);
    assertThat(ran.out().lines())
        .as(ran.err())
        .containsExactly("2024-01-31 15:00:00", "2024-01-31 20:00:00", "", "2024-01-31 23:00:00");
  }

  @Test
  void scratchIsPrivateAndOnlyADeadRunsIsRemoved() throws Exception {
    file(folder, "a", numbers(300_000));
    file(folder, "b", "x\n");
    // A run whose stdout nobody reads stays alive, with its result in its scratch folder.
    Shell ran =
        shell(
            """
            mkdir scratch/overlap-scratch-mine && touch scratch/overlap-scratch-mine/notes
            mkfifo pipe
            ./overlap union a >pipe & live=$!
            exec 3<pipe; read -r _ <&3
            find scratch -mindepth 1 -maxdepth 1 ! -name '*mine' -printf '%m\\n'
            keys() { find scratch -name 'rdd_*' | wc -l; }
            before=$(keys)
            ./overlap union b
            ((before > 0 && $(keys) == before)) && echo kept
            kill -9 $live; wait $live
            ./overlap union b
            find scratch -mindepth 1
            """);
    assertThat(ran.out().lines())
        .as(ran.err())
        .containsExactly(
            "700",
            "x",
            "kept",
            "x",
            "scratch/overlap-scratch-mine",
            "scratch/overlap-scratch-mine/notes");
  }

  @Test
  void runsInASmallContainerAsAUserWithNoNameAndRefusesAMountPoint() throws Exception {
    assumeTrue(shell("unshare -rm mount -t tmpfs none scratch").exitCode() == 0, "No namespaces.");
    file(folder, "a", "x\n");
    Shell ran =
        shell(
            """
            export OVERLAP_JAVA_OPTS=-XX:MaxRAM=1g
            unshare --map-user=54321 ./overlap union a
            mkdir 'my out'
            unshare -rm sh -c 'mount --bind "my out" "my out"; ./overlap union a -o "my out" --overwrite'
            echo $?
            OVERLAP_JAVA_OPTS=-Xmx256m ./overlap union a
            echo $?
            """);
    assertThat(ran.out()).as(ran.err()).isEqualTo("x\n2\n2\n");
    assertThat(ran.err()).contains("my out is a mount point", "Spark needs 512 MiB");
  }

  @Test
  void refusesAnotherUsersOutputBeforeTheWork() throws Exception {
    String share = "mkdir -m 1777 shared && touch shared/out.txt && chown -R 4242 shared";
    assumeTrue(shell(share + " && unshare -U true").exitCode() == 0, "Only root can set that up.");
    // The job would end at its second line.
    file(folder, "a", "1\ntwo\n");
    Shell ran =
        shell(
            "unshare --map-user=54321 ./overlap union a --integers --overwrite -o shared/out.txt");
    assertThat(ran.exitCode()).as(ran.err()).isEqualTo(2);
    assertThat(ran.err()).contains("this user may not change it");
  }

  @Test
  void addsJarsForTheDriverAndTheTasks() throws Exception {
    String url = "jdbc:h2:" + folder.resolve("shop");
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      statement.execute("CREATE TABLE people AS SELECT 'ann' AS name");
    }
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        folder.resolve("h2 driver.jar"));
    // The command's own session also has to run under a site's strictest Kryo.
    Shell ran =
        shell(
            """
            ./overlap union people --jars 'h2 driver.jar' --format jdbc --option 'url=%s' \\
              --conf spark.serializer=org.apache.spark.serializer.KryoSerializer \\
              --conf spark.kryo.registrationRequired=true -o out.txt && cat out.txt
            ./overlap --jars='h2 driver.jar,absent.jar' union a; echo $?
            ./overlap union -- --jars; echo $?
            echo --jars=h2.jar >flags; ./overlap union a @flags; echo $?
            """
                .formatted(url));
    assertThat(ran.out()).as(ran.err()).isEqualTo("ann\n2\n2\n2\n");
    assertThat(ran.err())
        .contains("'absent.jar' is not", "No file matches --jars", "spark-submit before");
  }

  @Test
  void showsThatSparkIsStartingAndSaysWhenItIsInterrupted() throws Exception {
    file(folder, "a", "x\n");
    Shell ran =
        shell(
            """
            OVERLAP_JAVA_OPTS=-Doverlap.terminal=true env --default-signal=INT ./overlap union a \\
              --where "java_method('java.lang.Thread', 'sleep', 500000L) IS NULL" 2>progress &
            until grep -q tasks progress || ! kill -0 $!; do sleep 0.1; done
            kill -INT $!; wait $!; echo $?; cat progress >&2
            """);
    assertThat(ran.out()).as(ran.err()).isEqualTo("130\n");
    assertThat(ran.err()).contains("Starting Spark").doesNotContain("failed", "Exception");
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
