package io.overlap.job;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.testing.Cli;
import io.overlap.testing.NoBroadcast;
import io.overlap.testing.SharedData;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowsTest {
  private static final List<String> FORMATS = List.of("parquet", "csv", "json", "orc");
  private static final List<String> SMALL_BUCKETS = List.of("--bucket-memory", "64k");

  private final SparkSession spark = TestSpark.session();
  @TempDir Path folder;

  // The seed's bits pick the command, the key's type, the route and the number of sides.
  @ParameterizedTest
  @ValueSource(ints = {0, 3, 5, 6, 9, 10, 12, 15})
  void rowsAndRestAreSparksSemiAndAntiJoins(int seed) {
    var random = new Random(seed);
    boolean subtracts = (seed & 1) == 1;
    String type = (seed & 2) == 0 ? "string" : "long";
    Dataset<Row> left = table(random, 4000, type);
    List<Object> command = new ArrayList<>(List.of(subtracts ? "subtract" : "intersect"));
    command.add(save(left, "left", FORMATS.get(seed % 2 * 3)));
    Dataset<Row> expected = left;
    for (int side = 1; side <= ((seed & 8) == 0 ? 1 : 2); side++) {
      Dataset<Row> right = table(random, 2500, type).selectExpr("k as other");
      String format = FORMATS.get(type.equals("long") ? 0 : random.nextInt(4));
      command.addAll(side == 1 ? List.of() : List.of("--with"));
      command.add(save(right, "right" + side, format));
      Column equal = expected.col("k").equalTo(right.col("other"));
      expected = expected.join(right, equal, subtracts ? "anti" : "semi");
    }
    command.addAll((seed & 4) == 0 ? List.of() : SMALL_BUCKETS);
    command.addAll(List.of("--left-key", "k", "--right-key", "other", "--split-size", "8k"));

    Cli.ok(command, "--rows", "-o", at("kept"), "--rest", at("rest"));

    List<String> kept = lines(expected);
    var written = spark.read().format(FORMATS.get(seed % 2 * 3));
    assertThat(lines(written.load(at("kept")))).isNotEmpty().isEqualTo(kept);
    assertThat(lines(written.load(at("kept"), at("rest")))).isEqualTo(lines(left));
    JsonNode result = Cli.json(folder.resolve("rest/_report.json")).get("result");
    assertThat(result.get("count").asInt()).isEqualTo(kept.size());
    assertThat(result.get("rest").asInt()).isEqualTo(4000 - kept.size());
  }

  @Test
  void aHashedOptOutListMatchesAndTheRowComesOutAsItWentIn() {
    Path people =
        Cli.file(folder, "p.csv", "email;note\n\" Ann@Example.com \";\"a;b\"\nbo@x.org;\n");
    Path hashes = Cli.file(folder, "md5.txt", "257C57037D384AE37EA27A07E8A01665\n");
    List<Object> options =
        List.of(
            "--key=email", "--left-normalize=trim,lower,md5", "--right-normalize=lower", "--rows");
    assertThat(Cli.ok("intersect", people, hashes, options).out())
        .isEqualTo("email;note\n\" Ann@Example.com \";\"a;b\"\n");
    assertThat(Cli.ok("subtract", people, hashes, options).out())
        .isEqualTo("email;note\nbo@x.org;\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--prefilter=auto", "--approx", "--integers"})
  void subtractKeepsDuplicatesAndMissingKeysInOrder(String method) {
    Path rows = Cli.file(folder, "a.csv", "id,n\n3,a\n,b\n2,c\n3,a\n1,d\n,e\n");
    Path other = Cli.file(folder, "b.txt", "2\n\n");
    Cli ran = Cli.ok("subtract", rows, other, "--key", "id", "--rows", method);
    assertThat(ran.out()).isEqualTo("id,n\n3,a\n,b\n3,a\n1,d\n,e\n");
    assertThat(ran.err()).contains("Kept 2 rows", "missing");
    assertThat(Cli.ok("intersect", rows, other, "--key", "id", "--rows", method).out())
        .isEqualTo("id,n\n2,c\n");
  }

  @Test
  void linesOfTextAndJsonAreUntouched() {
    Path seven = Cli.file(folder, "b.txt", "7\n");
    Path text = Cli.file(folder, "a.txt", "10\n +007\n8\n7\n");
    assertThat(Cli.ok("intersect", text, seven, "--integers", "--rows").out())
        .isEqualTo(" +007\n7\n");
    assertThat(Cli.ok("subtract", text, seven, "--integers", "--rows", "--sort").out())
        .isEqualTo("8\n10\n");
    String odd = "{ \"z\": 1.10e3,\"id\":7, \"a\":[\"\\u00e9\"] }\n";
    Path json = Cli.file(folder, "a.jsonl", odd + "{\"id\":8}\n");
    assertThat(Cli.ok("intersect", json, seven, "--key", "id", "--rows").out()).isEqualTo(odd);
  }

  @Test
  void aListThatRemovesNoRowGetsAHintAtItsSpelling() {
    Path rows = Cli.file(folder, "a.csv", "email,n\nann@x.org,1\n\n,2\nbo@x.org,3\nbo@x.org,4\n");
    Path other = Cli.file(folder, "b.txt", "ANN@X.ORG\nBO@X.ORG\n");
    assertThat(Cli.ok("subtract", rows, other, "--key", "email", "--rows").err())
        .contains("No key matched", "--normalize lower");
  }

  @Test
  void cellsThatWereReadWithoutQuotingAreWrittenWithout() {
    String unquoted = "k\tnote\n1\t48\" desk\n2\t\"exact phrase\"\n";
    Path rows = Cli.file(folder, "a.tsv", unquoted);
    Path other = Cli.file(folder, "b.txt", "3\n");
    assertThat(
            Cli.ok("subtract", rows, other, "--key=k", "--left-option=quote=none", "--rows").out())
        .isEqualTo(unquoted);
  }

  @Test
  void filtersJudgeRowsAndOnlyMarksAreShuffledWhereTheyAreBroadcast() {
    Path rows = Cli.file(folder, "a.csv", "k,n\nx,1\ny,2\n,3\nz,4\nx,5\n");
    Path xy = Cli.file(folder, "b.txt", "x\ny\n");
    Path xz = Cli.file(folder, "c.txt", "x\nz\n");
    Path report = folder.resolve("report.json");
    List<Object> options = List.of("--key=k", "--rows", "--report", report);
    Cli.ok("bloom", "build", xy, "-o", at("f.bloom"), "--fpp=1e-6");
    assertThat(Cli.ok("bloom", "query", at("f.bloom"), rows, "--absent", options).out())
        .isEqualTo("k,n\n,3\nz,4\n");
    long markBytes = Cli.json(report).get("shuffleBytes").asLong();
    assertThat(Cli.ok("intersect", rows, xy, "--with", xz, "--approx", "--fpp=1e-6", options).out())
        .isEqualTo("k,n\nx,1\nx,5\n");
    Cli.ok("bloom", "build", xy, "-o", at("large.bloom"), "--filter-size=1m", "--shards=2");
    NoBroadcast.during(
        () ->
            assertThat(Cli.ok("bloom", "query", at("large.bloom"), rows, "--absent", options).out())
                .isEqualTo("k,n\n,3\nz,4\n"));
    assertThat(Cli.json(report).get("shuffleBytes").asLong()).isGreaterThan(markBytes);
    assertThat(Cli.ok("bloom", "query", at("f.bloom"), rows, "--verify", xy, options).out())
        .isEqualTo("k,n\nx,1\ny,2\nx,5\n");
  }

  @Test
  void recordsAreCopiedAsTheyAreWritten() {
    Path other = Cli.file(folder, "b.txt", "y\n");
    String kept = "\"x\",\"two\r\nlines\"\nz,5\" disk\n,7\n1, Ann\n";
    Path csv = Cli.file(folder, "a.csv", "k,n\r\n\"y\",1\r\n\r\nk,n\n" + kept);
    assertThat(Cli.ok("subtract", csv, other, "--key=k", "--rows", "--split-size=9").out())
        .isEqualTo("k,n\n" + kept);
    Path json =
        Cli.file(folder, "a.jsonl", "{\"k\":\"y\"}\n \t\n\n{ \"k\" : \"x\" }\n{\"k\":null}\n");
    assertThat(Cli.ok("subtract", json, other, "--key=k", "--rows").out())
        .isEqualTo("{ \"k\" : \"x\" }\n{\"k\":null}\n");
    Path text = Cli.file(folder, "a.txt", "x\n\ny\n z\n");
    assertThat(Cli.ok("subtract", text, other, "--rows").out()).isEqualTo("x\n\n z\n");
  }

  @Test
  void recordsOfOtherFilesAreLaidOutAsThoseOfTheFirst() {
    Cli.file(folder, "in/1.csv", "k,n,,\na,1,,\n");
    Cli.file(folder, "in/2.csv", "n;k\n2,5 \"in\";b\n\"3;4\";\"c\"\n6;y\n");
    Path other = Cli.file(folder, "b.txt", "y\n");
    assertThat(Cli.ok("subtract", at("in"), other, "--key=k", "--rows").out())
        .isEqualTo("k,n\na,1\nb,\"2,5 \"\"in\"\"\"\n\"c\",\"3;4\"\n");
  }

  @Test
  void aRecordThatIsBadOutsideItsKeyIsSkippedInBothPasses() {
    Path csv = Cli.file(folder, "a.csv", "k,n\n1, \"Ann\"\n2,Bo\n3\n4,Cy\n");
    List<Object> job =
        List.of(
            "subtract",
            csv,
            Cli.file(folder, "b.txt", "2\n"),
            "--key=k",
            "--rows",
            "--bad-records=skip");
    assertThat(Cli.ok(job, "--output-format=tsv").out()).isEqualTo("k\tn\n4\tCy\n");
    assertThat(Cli.ok(job).out()).isEqualTo("k,n\n4,Cy\n");
  }

  @Test
  void csvWithoutAHeaderGetsNone() {
    Path rows = Cli.file(folder, "a.csv", "x,1\ny,2\n");
    Path other = Cli.file(folder, "b.txt", "1\n");
    assertThat(Cli.ok("subtract", rows, other, "--no-header", "--key", "2", "--rows").out())
        .isEqualTo("y,2\n");
  }

  @Test
  void onlyKeysAreShuffled() throws IOException {
    String padding = "p".repeat(200);
    Path rows = Cli.file(folder, "a.csv", "k,pad\n" + numbered(20_000, i -> i + "," + padding));
    Path other = Cli.file(folder, "b.txt", numbered(2000, i -> "" + i * 10));
    Path report = folder.resolve("report.json");
    List<Object> command =
        List.of("subtract", rows, other, "--key=k", "--rows", "--count", "--report", report);
    assertThat(Cli.ok(command).out()).isEqualTo("18000\n");

    assertThat(Cli.json(report).get("shuffleBytes").asLong()).isBetween(1L, Files.size(rows) / 20);
  }

  @Test
  void aHotKeyNeedsNoMemory() {
    Path rows = Cli.file(folder, "a.txt", "hot\n".repeat(300_000) + "cold\n");
    Path other = Cli.file(folder, "b.txt", "hot\n" + numbered(3000, i -> "k" + i));
    assertThat(Cli.ok("intersect", rows, other, "--rows", "--count", SMALL_BUCKETS).out())
        .isEqualTo("300000\n");
  }

  @Test
  void neitherOutputIsPublishedUnlessBothCanBe() {
    Path rows = Cli.file(folder, "a.csv", "k\nkept\n\"two\nlines\"\n");
    Path other = Cli.file(folder, "b.txt", "kept\n");
    assertThat(
            Cli.fails(2, "intersect", rows, other, "--rows", "-o", at("in"), "--rest", at("r.txt")))
        .contains("line break");
    Cli.fails(
        3, "intersect", rows, other, "--rows", "-o", at("in"), "--rest", at("r"), "--max-result=0");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a.csv", "b.txt");
    assertThat(Cli.fails(2, "intersect", rows, other, "--rest", at("r"))).contains("Add --rows");
    assertThat(Cli.fails(2, "intersect", rows, other, "--rows", "-o", at("r"), "--rest", at("r/x")))
        .contains("lies inside");
  }

  @Test
  void rowsOfTheRealQueries() {
    Path queries = SharedData.file("queries");
    List<Object> command =
        List.of("intersect", queries.resolve("by-country.tsv"), queries.resolve("by-state.tsv"));
    assertThat(Cli.ok(command, "--key", "Query", "--rows", "--count").out()).isEqualTo("23129\n");
    assertThat(Cli.ok(command, "--key", "Query", "--rows", SMALL_BUCKETS).lines()).hasSize(23130);
  }

  private Dataset<Row> table(Random random, int rows, String type) {
    return spark
        .range(0, rows, 1, 2)
        .selectExpr(
            "cast(nullif(pmod(xxhash64(id, %d), 3000), 0) - 1500 as %s) as k"
                .formatted(random.nextInt(), type),
            "id % 1000 as n",
            "array(id / 3) as nested");
  }

  private String save(Dataset<Row> table, String name, String format) {
    table.write().format(format).option("header", true).save(at(name));
    return at(name);
  }

  private static List<String> lines(Dataset<Row> table) {
    return table.collectAsList().stream().map(Row::json).sorted().toList();
  }

  private static String numbered(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }

  private String at(String name) {
    return folder.resolve(name).toString();
  }
}
