package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Scans;
import io.overlap.testing.SharedData;
import io.overlap.testing.TestSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvInputTest {
  private static final String CLEAN = "id,name\n1,Ann\n2,Bo\n3,Cy\n";

  @TempDir Path folder;

  static Stream<String> savedForms() {
    return Stream.of(
        "\uFEFFid,name\r\n1,Ann\r\n2,Bo\r\n3,Cy",
        "id,name\r1,Ann\r2,Bo\r3,Cy\r",
        "\n,\n\"id\",\"name\"\n\n\"1\",\"Ann\"\n,\n  \n2,Bo\n,,,\n\"\",\"\"\n3,Cy\n\n",
        " NAME ; Id \nAnn;1\nBo;2\nCy;3\n",
        "id\tname\n1\tAnn\n2\tBo\n3\tCy\n",
        "id|name|note\n1|Ann|a,b\n2|Bo|c;d\n3|Cy|\n",
        "Customers \"2024\n\"Exported, today\";;\n\nid;name;\n1;Ann;\n2;Bo;\n3;Cy;\n",
        "sep=:\nid:name\n1:Ann\n2:Bo\n3:Cy\n",
        "id,name\n1,Ann,\n2,Bo,\n3,Cy,\n",
        ",id,name,\n0,1,Ann,\n1,2,Bo,note\n2,3,Cy,\n");
  }

  @ParameterizedTest
  @MethodSource("savedForms")
  void givesTheResultOfTheCleanFile(String text) {
    Path report = folder.resolve("report.json");
    Cli ran = Cli.ok("union", csv(text), "--key", "id,name", "--report", report);

    assertThat(ran.lines().stream().skip(1)).containsExactlyInAnyOrder("1,Ann", "2,Bo", "3,Cy");
    assertThat(Cli.json(report).at("/inputs/0/rows").asLong()).isEqualTo(3);
  }

  @Test
  void aTitleThatIsTheKeysNameIsNotTheHeader() {
    assertThat(keys(csv("Name\nid;name\n1;Ann\n2;Bo\n"), "--key", "name"))
        .containsExactly("Ann", "Bo");
    assertThat(keys(csv("name\nAnn\nname;Bo\nCy\n"), "--key", "name"))
        .containsExactly("Ann", "Cy", "name;Bo");
  }

  @Test
  void cellsAreTextAndKeepEveryCharacter() {
    Path file =
        csv(
            "k,n\n a ,1\n48\" desk,2\n\"49\"\" desk\",3\nc:\\,4\n\"x\r\ny\",5\n007,6\n7,7\nNULL,8\n");

    assertThat(Cli.ok("union", file, "--key", "k", "--output-format", "jsonl").lines())
        .map(line -> line.substring(6, line.length() - 2))
        .containsExactlyInAnyOrder(
            " a ", "48\\\" desk", "49\\\" desk", "c:\\\\", "x\\r\\ny", "007", "7", "NULL");
  }

  @Test
  void filesOfAFolderMayOrderAndSpellTheirColumnsDifferently() throws IOException {
    Cli.file(folder, "in/day=01/a.csv", "");
    Cli.file(folder, "in/day=01/b.csv", "id,name\n1,Ann\n");
    Cli.file(folder, "in/day=a%2Fb/c.csv.gz", gzip("Report\nNAME;id\nBo;2\n"));
    Path in = folder.resolve("in");

    assertThat(
            Cli.ok("subtract", in, Cli.file(folder, "ids.txt", "9"), "--key", "id", "--rows").out())
        .isEqualTo("id,name,day\n1,Ann,01\n2,Bo,a/b\n");
    assertThat(keys(in, "--key", "day", "--where", "id = '2'")).containsExactly("a/b");

    Cli.file(folder, "in/day=03/d.csv", "id,name,city\n3,Cy,Rome\n");
    assertThat(keys(in, "--key", "id")).containsExactly("1", "2", "3");
    assertThat(Cli.fails(2, "union", in)).contains("differ in their columns", "d.csv", "\"city\"");
  }

  @Test
  void withNoKeyTheHeaderIsNotedAndColumnsPairByName() {
    Cli ran =
        Cli.ok(
            "intersect",
            csv(CLEAN),
            Cli.file(folder, "b.tsv", "x\tname\tid\n0\tBo\t2\n0\t3\tCy\n"));

    assertThat(ran.out()).isEqualTo("id,name\n2,Bo\n");
    assertThat(ran.err()).contains("Took the first line", "--no-header");
  }

  @Test
  void withNoKeyAnotherInputsColumnNameIsMereData() {
    Path words = csv("word\napple\nkey\nzoo\n");
    Path lines = Cli.file(folder, "a.txt", "apple\nkey\nzoo\npear\n");

    assertThat(Cli.ok("subtract", lines, words).lines()).containsExactly("pear");
  }

  @Test
  void rowsKeepTheBytesOfTheirHeader() {
    byte[] text = ",id,Größe,\" note \"\n0,1,groß,x\n".getBytes(ISO_8859_1);
    Path file = Cli.file(folder, "a.csv", text);

    assertThat(
            Cli.ok("intersect", file, file, "--key", "id", "--encoding", "bytes", "--rows")
                .outBytes())
        .isEqualTo(text);
  }

  @Test
  void withNoHeaderColumnsGoByPosition() {
    Path file = csv("Title\n1;Ann\n2;Bo\n");

    assertThat(keys(file, "--no-header", "--skip-lines", 1, "--key", 2))
        .containsExactly("Ann", "Bo");
    assertThat(Cli.fails(2, "union", file, "--no-header", "--skip-lines", 1, "--key", 3))
        .contains("no column \"3\"", "\"c1\", \"c2\"");
  }

  static Stream<List<String>> refusals() {
    return Stream.of(
        List.of(CLEAN, "--key mail", "no header with \"mail\"", "\"id\", \"name\""),
        List.of("Title\nid;name\n1;Ann\n", "--key mail", "\"id\", \"name\""),
        List.of("id,name\n1,Ann\n2,Smith, Bo\n", "--key id", "line 3: 3 cells", "--delimiter"),
        List.of("id,name\n\"1\n1\",Ann\n2\n", "--key id", "line 4: 1 cell where the header has 2"),
        List.of("Title\nid,name\n1,Ann\n", "", "line 2", "--skip-lines"),
        List.of("Title,,\nid,name,x\n1,Ann,y\n", "", "line 2", "--skip-lines"),
        List.of("Title\nid;name\n1;Ann\n2;Bo\n", "", "\"Title\"", "--skip-lines"),
        List.of("1,5;2,5\n3,5;4,5\n", "--no-header", "',' or by ';'", "--delimiter"),
        List.of("id, name\n1, \"Ann\"\n", "--key name", "line 2", "a space comes before"),
        List.of("id,id\n1,2\n", "--key id", "several columns named \"id\""),
        List.of("id\n\"a\" b\n", "", "line 2", "--option quote=none"),
        List.of("id\n1\n\"2\n3\n4\n", "--bad-records skip", "line 3", "never closes"),
        List.of("id\n\"2\n3\n\"4\n", "--bad-records skip", "line 2", "closing quote"),
        List.of("id,name\n1,Annabelle\n", "--max-record-size 10", "line 2", "--max-record-size"),
        List.of("id\n123456\n", "--max-key-size 5", "line 2", "--max-key-size"),
        List.of("id\n1\nx\n", "--integers", "line 3", "\"x\" is not an integer"),
        List.of(CLEAN, "--option sep=;", "--option \"sep\"", "--delimiter"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void whatIsRaggedOrInDoubtIsRefusedByItsCause(List<String> given) {
    List<String> options = given.get(1).isEmpty() ? List.of() : List.of(given.get(1).split(" "));

    assertThat(Cli.fails(2, "union", csv(given.get(0)), options, "--count"))
        .contains(given.subList(2, given.size()));
  }

  @Test
  void badRecordsCanBeSkippedAndAreCounted() {
    Path file = csv("id,name\n1,Ann\n2\n\"3\"x,Cy\n4," + "x".repeat(200_000) + "\r\n,Ed\n6,Flo\n");
    Path report = folder.resolve("report.json");

    assertThat(
            keys(
                file,
                "--key",
                "id",
                "--bad-records",
                "skip",
                "--max-record-size",
                99,
                "--report",
                report))
        .containsExactly("1", "6");
    assertThat(Cli.json(report).at("/inputs/0").toString())
        .contains("\"rows\":6", "\"missingKeys\":1", "\"badRecords\":3");
  }

  @Test
  void quotesCanBePlainText() {
    Path file = Cli.file(folder, "a.tsv", "q\tn\n\"a\" b\t1\n\"c\t2\n");

    assertThat(keys(file, "--key", "q", "--option", "quote=none"))
        .containsExactly("\"a\" b", "\"c");
  }

  @Test
  void anEncodingIsNamedAndNeverGuessed() {
    Path latin = Cli.file(folder, "latin.csv", "name\ncafé\n".getBytes(ISO_8859_1));
    Path wide = Cli.file(folder, "wide.csv", "id\tname\r\n1\tcafé\r\n".getBytes(UTF_16));

    assertThat(Cli.fails(2, "union", latin)).contains("line 2", "--encoding");
    assertThat(Cli.fails(2, "union", wide, "--key", "name"))
        .contains("line 1", "--encoding UTF-16BE");
    assertThat(
            Cli.ok(
                    "intersect",
                    latin,
                    wide,
                    "--left-encoding",
                    "windows-1252",
                    "--right-encoding",
                    "UTF-16")
                .lines())
        .containsExactly("café");
  }

  @ParameterizedTest
  @CsvSource({"1,UTF-8,7", "2,UTF-8,23", "3,ISO-8859-1,11", "4,UTF-8,64", "5,UTF-16,9"})
  void aFileReadsTheSameWhereverItIsCut(long seed, String encoding, int splitBytes) {
    var random = new Random(seed);
    List<String> pieces = List.of("a", "é", "\"", "\n", "\r\n", "\r", ",", "\n1,x\n");
    var text = new StringBuilder("\"Tïtlé\nid,cell\r\n");
    List<String> expected = new ArrayList<>();
    for (int id = 0; text.length() < 30 * splitBytes; id++) {
      String cell =
          random
              .ints(random.nextInt(6), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      boolean isPlain = cell.matches("[aé][aé\"]*");
      text.append(id + "," + (isPlain ? cell : '"' + cell.replace("\"", "\"\"") + '"'));
      text.append(List.of("\n", "\r\n", "\r", "\n\n").get(random.nextInt(4)));
      expected.add(id + "," + cell);
    }
    Path file = Cli.file(folder, "a.csv", text.toString().getBytes(Charset.forName(encoding)));

    try (var run = new Run(TestSpark.session())) {
      Input input = Input.of(file.toString()).withKey("id", "cell").withEncoding(encoding);
      JavaRDD<KeyBatch> keys = Scans.of(run, input, splitBytes).keys();

      assertThat(keys.getNumPartitions() > 20).isEqualTo(!encoding.equals("UTF-16"));
      assertThat(Partitions.coalesceInOrder(keys, 2).flatMap(CsvInputTest::withCommas).collect())
          .isEqualTo(expected);
    }
  }

  private static Iterator<String> withCommas(KeyBatch keys) {
    return IntStream.range(0, keys.size())
        .mapToObj(i -> new String(keys.copyOf(i), UTF_8).replace('\0', ','))
        .iterator();
  }

  @Test
  void realQueriesGiveTheirKnownAnswers() {
    Path byCountry = SharedData.file("queries/by-country.tsv");
    Path byState = SharedData.file("queries/by-state.tsv");

    assertThat(
            Cli.ok("union", byCountry, "--key", "Query", "--count", "--split-size", "300k").lines())
        .containsExactly("6265");
    assertThat(
            Cli.ok("intersect", byCountry, byState, "--key", "query", "--rows", "--count").lines())
        .containsExactly("23129");
    assertThat(
            Cli.ok(
                    "subtract",
                    byCountry,
                    SharedData.file("queries/late.txt"),
                    "--key",
                    "Query",
                    "--left-where",
                    "Date <= '2020-01-27'",
                    "--count")
                .lines())
        .containsExactly("839");
  }

  private Path csv(String text) {
    return Cli.file(folder, "a.csv", text);
  }

  private static List<String> keys(Path input, Object... options) {
    return Cli.ok("union", input, List.of(options)).lines().stream().sorted().toList();
  }

  private static byte[] gzip(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void largePiecesGiveEveryKeyWhetherOrNotTheirRecordsArePlain(int seed) {
    var random = new Random(seed);
    var text = new StringBuilder("n,id,note\n");
    List<String> expected = new ArrayList<>();
    while (text.length() < 1_500_000) {
      String id =
          List.of("a", "é", "id", " b").get(random.nextInt(4))
              + random.nextInt(1 << random.nextInt(30));
      // The first seed has no quotes, the second has few, and the third has many.
      boolean quotes = seed > 1 && random.nextInt(seed == 2 ? 20_000 : 3) == 0;
      text.append(random.nextInt(500) == 0 ? "n,id,note\n,,\n\n" : "")
          .append("1,")
          .append(id)
          .append(quotes ? ",\"x\n1,no,y\"\"\"" : random.nextInt(20) == 0 ? ",x\ty" : ",-x y")
          .append(List.of("\n", "\r\n", "\r").get(random.nextInt(3)));
      expected.add(new String(id.getBytes(UTF_8), ISO_8859_1));
    }
    Input input = Input.of(Cli.file(folder, "a.csv", text.toString()).toString()).withKey("id");
    try (var run = new Run(TestSpark.session())) {
      JavaRDD<KeyBatch> keys = Scans.of(run, input, 150_000 + seed).keys();
      assertThat(keys.flatMap(batch -> Batches.keys(batch).iterator()).collect().equals(expected))
          .isTrue();
    }
    Path bad =
        Cli.file(
            folder,
            "bad.csv",
            "n,id\r\n" + "1,key\r\n".repeat(5000) + "1,key,2\r\n" + "1,key\r\n".repeat(50));
    assertThat(Cli.fails(2, "union", bad, "--key=id")).contains("line 5,002: 3 cells");
  }
}
