package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.api.Overlap;
import io.overlap.api.RowsOperation;
import io.overlap.api.SetOperation;
import io.overlap.model.FilterOptions;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.PrefilterMode;
import io.overlap.model.Report;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainTest {
  @TempDir static Path generated;
  @TempDir Path folder;

  @BeforeAll
  static void generate() {
    Cli.ok("generate", "--rows=200k", "--duplicates=0", "-o", generated.resolve("queries"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "intersect                 | buckets, exact     | none: the inputs are small",
        "intersect --prefilter off | buckets, exact     | none: --prefilter off was given",
        "subtract --prefilter on   | buckets, exact     | a Bloom filter of input 1",
        "subtract --rows           | buckets, exact     | none: the inputs are small",
        "intersect --approx        | bloom, approximate | none: the method is itself a filter",
        "intersect --integers      | bitmap, exact      | none: values are packed instead",
        "union                     | buckets, exact     | none: every key is needed",
        "occurs --times 2          | buckets, exact     | none: every key is needed",
        "compare                   | buckets, exact     | none: every key is needed",
      })
  void printsThePlanAndWritesNothing(String command, String method, String prefilter) {
    Cli.file(folder, "a/one.txt", "1\n2\n");
    Cli.file(folder, "a/two.txt", "3\n");
    Path second = Cli.file(folder, "b.txt", "2\n".repeat(1024));
    List<Object> written = List.of("-o", folder.resolve("out"), "--report", folder.resolve("r"));

    Cli ran =
        Cli.ok(List.of(command.split(" ", -1)), folder.resolve("a"), second, written, "--explain");

    assertThat(ran.lines())
        .contains(
            "Method        " + method,
            "Input 1       " + folder.resolve("a") + ": text, 2 files, 6 B",
            "Input 2       " + second + ": text, 1 file, 2.0 KiB",
            "Buckets       1",
            "Prefilter     " + prefilter);
    assertThat(ran.out()).containsSubsequence("Shuffle ", "Scratch disk ", "Memory ");
    assertThat(folder.toFile().list()).containsOnly("a", "b.txt");
  }

  @Test
  void aMissingInputIsRefusedAndABadOneIsNotRead() {
    Path bad = Cli.file(folder, "bad.txt", new byte[] {(byte) 0xE9, '\n'});
    assertThat(Cli.ok("union", bad, "--explain").out()).contains("Shuffle       about 2 B");
    assertThat(Cli.fails(2, "union", folder.resolve("none"), "--explain")).contains("none");
  }

  @Test
  void rowsAreExplainedAsTheyRun() {
    Path a = generated.resolve("queries/side=a");
    Path b = generated.resolve("queries/side=b");
    assertThat(Cli.ok("subtract", a, b, "--rows", "--prefilter", "on", "--explain").out())
        .containsSubsequence(
            "Stage 1       Build and broadcast a Bloom filter of input 2",
            "row's index",
            "choose among them by index");
    RowsOperation rows = intersect(Options.defaults().withPrefilter(PrefilterMode.OFF)).rows();
    assertThat(rows.explain(Output.countOnly()).buckets())
        .isEqualTo(Objects.requireNonNull(rows.writeTo(Output.countOnly()).buckets()).count());
  }

  @Test
  void onlyKeysThatAreCostlyToParseAgainArePersisted() {
    Path narrow = Cli.file(folder, "narrow.csv", "id,a\n" + "1,2\n".repeat(100));
    Path wide = Cli.file(folder, "wide.csv", "id,a,b,c,d,e,f\n" + "1,2,3,4,5,6,7\n".repeat(100));
    List<String> options = List.of("--key=id", "--prefilter=on", "--explain");

    assertThat(Cli.ok("subtract", narrow, wide, options).out()).doesNotContain("Persist");
    assertThat(Cli.ok("subtract", wide, narrow, options).out()).contains("Persist");
    assertThat(Cli.ok("subtract", narrow, wide, options, "--normalize=lower").out())
        .contains("Persist");
  }

  @Test
  void aDatasetIsNotComputed() {
    Dataset<Row> failing =
        TestSpark.session()
            .range(1L << 30)
            .selectExpr("cast(raise_error(cast(id as string)) as string) as key");
    SetOperation both =
        Overlap.on(TestSpark.session())
            .with(Options.defaults().withPrefilter(PrefilterMode.ON))
            .subtract(Overlap.input("a", failing), Overlap.input("b", failing));
    assertThat(both.explain(Output.countOnly()).steps().get(0))
        .startsWith("Persist the keys of input 1");
    assertThat(both.rows().explain(Output.countOnly()).steps().get(0))
        .startsWith("Persist the rows");
  }

  @Test
  void onlyTheHeadOfCsvIsRead() {
    Path csv =
        Cli.file(folder, "a.csv", "id,n\n" + "key,1\n".repeat(500_000) + "\"never closed,1\n");
    List<Object> job =
        List.of("intersect", csv, csv, "--key", "id", "--prefilter", "on", "--split-size", "64k");
    assertThat(Cli.ok(job, "--explain").out()).contains("a Bloom filter of input 1");
    assertThat(Cli.fails(2, job)).contains("quote");
  }

  @Test
  void aSavedFilterIsExplainedToo() {
    Path filter = folder.resolve("filter.bloom");
    Path keys = Cli.file(folder, "keys.txt", "a\n");
    Cli.ok("bloom", "build", keys, "--filter-size", "64k", "-o", filter);
    assertThat(Cli.ok("bloom", "query", filter, keys, "--explain").out())
        .contains("bloom, approximate", "about 64.0 KiB of filters");
  }

  @Test
  void anUnfilteredJobGoesAsPlanned() {
    SetOperation intersect = intersect(Options.defaults().withPrefilter(PrefilterMode.OFF));
    Plan plan = intersect.explain(Output.countOnly());
    Report report = intersect.writeTo(Output.countOnly());

    assertThat(plan.buckets()).isEqualTo(Objects.requireNonNull(report.buckets()).count());
    assertThat(plan.leastShuffleBytes()).isCloseTo(report.shuffleBytes(), withinPercentage(2));
    assertThat(plan.scratchBytes()).isEqualTo(plan.mostShuffleBytes());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "union",
        "union --max-scratch 5m",
        "count",
        "dedupe",
        "subtract --prefilter off --rows",
        "subtract --prefilter fingerprints",
        "intersect --prefilter off",
        "intersect --prefilter on",
        "intersect --prefilter fingerprints",
        "intersect --approx"
      })
  void theReportHasTheStagesThatWereExplained(String command) {
    List<Object> job = new ArrayList<>(List.of(command.split(" ", -1)));
    job.addAll(
        List.of(
            generated.resolve("queries/side=a"), generated.resolve("queries/side=b"), "--count"));
    Matcher stage =
        Pattern.compile(
                "Stage \\d+ +(.*)\n +(\\d+) tasks?, (\\d+) partitions?.*?(?:of (\\d+) passes)?\n")
            .matcher(Cli.ok(job, "--explain").out());
    Cli.ok(job, "--report", folder.resolve("report.json"));
    JsonNode ran = Cli.json(folder.resolve("report.json")).get("stages");

    // How much a filter lets through is not known beforehand.
    boolean knowsSizes = !command.matches(".*(prefilter (on|fingerprints)|approx)");
    int index = 0;
    for (; stage.find(); index++) {
      JsonNode figures = ran.get(index);
      assertThat(figures.get("name").asText()).isEqualTo(stage.group(1));
      if (knowsSizes || index == 0) {
        assertThat(figures.get("passes").asText())
            .isEqualTo(Objects.requireNonNullElse(stage.group(4), "1"));
        assertThat(figures.get("tasks").asText()).isEqualTo(stage.group(2));
        assertThat(figures.get("partitions").asText()).isEqualTo(stage.group(3));
      }
    }
    assertThat(index).isPositive().isEqualTo(ran.size());
  }

  @ParameterizedTest
  @CsvSource({
    "union --sort, keys.txt, 1",
    "intersect --sort, keys.txt, 2",
    "union --integers --sort, keys.txt, 2",
    "union --integers, keys.roaring64, 2",
    "count --sort, counts.csv, 2",
    "count --top 5, counts.csv, 2",
    "count --top 5 --sort, counts.csv, 3",
    "dedupe --sort, rows.txt, 3",
  })
  void sortingTheResultIsExplainedToo(String command, String output, int shuffles) {
    String values =
        new Random(1).longs(300_000).mapToObj(value -> value + "\n").collect(Collectors.joining());
    Path input = Cli.file(folder, "values.txt", values);
    List<Object> job = new ArrayList<>(List.of(command.split(" ", -1)));
    job.addAll(List.of(input, input, "-o", folder.resolve(output)));
    List<String> explained =
        Pattern.compile("Stage \\d+ +(.*)\n +\\d+ tasks?, \\d+ partition")
            .matcher(Cli.ok(job, "--explain").out())
            .results()
            .map(stage -> stage.group(1))
            .toList();
    Cli.ok(job, "--report", folder.resolve("report.json"));

    assertThat(Cli.json(folder.resolve("report.json")).get("stages").findValuesAsText("name"))
        .hasSize(shuffles)
        .isEqualTo(explained);
  }

  @Test
  void filteredJobsStayWithinThePlan() {
    SetOperation exact = intersect(Options.defaults().withPrefilter(PrefilterMode.ON));
    Plan plan = exact.explain(Output.countOnly());
    assertThat(exact.writeTo(Output.countOnly()).shuffleBytes())
        .isBetween(plan.leastShuffleBytes(), plan.mostShuffleBytes());

    SetOperation approximate =
        intersect(Options.defaults().withApproximation(FilterOptions.defaults()));
    var filters = Objects.requireNonNull(approximate.writeTo(Output.countOnly()).bloom()).filters();
    assertThat(approximate.explain(Output.countOnly()).filterBytes())
        .isCloseTo(filters.get(0).bytes(), withinPercentage(5));
  }

  @Test
  void scratchDiskCoversSplittingAndAStagedResult() {
    SetOperation cramped =
        intersect(
            Options.defaults()
                .withPrefilter(PrefilterMode.OFF)
                .withBuckets(1)
                .withBucketMemoryBytes(1 << 20));
    Plan plan = cramped.explain(Output.to(folder.resolve("both.txt").toString()));
    assertThat((double) plan.scratchBytes())
        .isCloseTo(3.5 * plan.mostShuffleBytes(), withinPercentage(1));
  }

  private static SetOperation intersect(Options options) {
    return Overlap.on(TestSpark.session())
        .with(options)
        .intersect(
            Input.of(generated.resolve("queries/side=a").toString()),
            Input.of(generated.resolve("queries/side=b").toString()));
  }
}
