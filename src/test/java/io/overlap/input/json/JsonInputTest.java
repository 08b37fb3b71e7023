package io.overlap.input.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonInputTest {
  @TempDir Path folder;

  @Test
  void numbersKeepAllTheirDigits() {
    Path file =
        jsonl(
            "{'id':123456789012345678901234567890123456789012}",
            "{'id':0.10000000000000000001}",
            "{'id':1.50}",
            "{'id':'caf\\u00e9'}",
            "{'id':true}",
            "{'id':null}",
            " ",
            "{'other':1}");

    Cli ran = Cli.ok("union", file, "--key", "ID");

    assertThat(ran.lines())
        .containsExactlyInAnyOrder(
            "123456789012345678901234567890123456789012",
            "0.10000000000000000001",
            "1.50",
            "café",
            "true");
    assertThat(ran.err()).contains("from 7 rows (2 missing keys)");
  }

  @Test
  void dotsReachNestedFieldsAndNamesThatHoldADot() {
    Path file = jsonl("{'a.b':'x','user':{'tags':[{'id':0}],'id':7}}", "{'user':null,'a.b':'y'}");

    assertThat(Cli.ok("union", file, "--key", "user.id,a.b").lines())
        .containsExactlyInAnyOrder("user.id,a.b", "7,x", ",y");
    assertThat(Cli.fails(2, "union", file, "--key", "user")).contains("nested", "--key user.tags");
    assertThat(Cli.fails(2, "union", file, "--key", "id"))
        .contains("no column \"id\"", "\"user.id\"");
  }

  @Test
  void aFieldThatTheFirstRecordsLackIsFound() {
    Path file = jsonl("{'z':1}\n".repeat(5000) + "{'z':2,'late':'x'}");

    assertThat(Cli.ok("union", file, "--key", "late").lines()).containsExactly("x");
    assertThat(Cli.ok("union", file).lines()).containsExactlyInAnyOrder("z,late", "1,", "2,x");
  }

  @Test
  void sqlSeesTypedFieldsAndRowsComeOutUntouched() {
    Path file =
        jsonl(
            "{ 'n': 9.50, 'page': {'url': 'http://a/x'} }",
            "{'n':10,'page':{'url':'http://b/y'}}",
            "{'n':1e-1,'page':{'url':'http://c/x'}}");
    Path paths = Cli.file(folder, "paths.txt", "/x\n");
    List<String> options =
        List.of(
            "--left-key-expr", "parse_url(page.url, 'PATH')", "--left-where", "n > 1", "--rows");

    assertThat(Cli.ok("intersect", file, paths, options).lines())
        .containsExactly("{ \"n\": 9.50, \"page\": {\"url\": \"http://a/x\"} }");
  }

  @Test
  void typedRowsKeepStringsAndEveryDigit() {
    Path file =
        jsonl(
            "{'zip':'00501','n':5,'v':1e3,'big':0.1234567890123456789,'any':{'x':[1.10]},'o':{'l':[true]}}",
            "{'zip':'1,5','n':'','v':2,'big':1e300,'any':9007199254740993,'o':null}");
    Path zips = Cli.file(folder, "zips.txt", "00501\n1,5\n");

    assertThat(
            Cli.ok(
                    "intersect",
                    file,
                    zips,
                    "--left-key-expr",
                    "trim(zip)",
                    "--left-where",
                    "v > 1",
                    "--rows",
                    "--output-format",
                    "tsv")
                .out()
                .replace("\"", ""))
        .isEqualTo(
            """
            zip\tn\tv\tbig\tany\to
            00501\t5\t1000\t0.1234567890123456789\t{x:[1.10]}\t{l:[true]}
            1,5\t\t2\t1e300\t9007199254740993\t
            """);
  }

  @Test
  void linesInPartitionFoldersGainOnlyThoseColumns() {
    String line = "{\"id\": 9007199254740993, \"meta\": {} }";
    Cli.file(folder, "in/day=1/a.jsonl", line + "\n{ }");
    Cli.file(folder, "in/day=2/a.jsonl", "{\"id\":0.5}");
    List<Object> command =
        List.of(
            "intersect",
            folder.resolve("in/day=*"),
            Cli.file(folder, "days.txt", "1"),
            "--key",
            "day",
            "--rows");

    assertThat(Cli.ok(command).lines())
        .containsExactly(
            "{\"id\": 9007199254740993, \"meta\": {} ,\"day\":\"1\"}", "{ \"day\":\"1\"}");
    Cli.ok(command, "-o", folder.resolve("out"), "--partition-by", "day");
    assertThat(Cli.partLines(folder.resolve("out/day=1"))).containsExactly(line, "{ }");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'id':2|not valid JSON",
        "{'id':2} {'id':3}|more follows",
        "[{'id':2}]|not a JSON object",
        "{'id':2,'id':3}|comes twice",
        "{'id':'\\ud800'}|surrogate"
      })
  void aBadLineIsNamedOrSkipped(String line, String problem) {
    Path file = jsonl("{'id':1}", line);

    assertThat(Cli.fails(2, "union", file, "--key", "id", "--count"))
        .contains("a.jsonl, line 2", problem, "--bad-records skip");
    Cli ran = Cli.ok("union", file, "--key", "id", "--bad-records", "skip");
    assertThat(ran.lines()).containsExactly("1");
    assertThat(ran.err()).contains("Skipped 1 bad record", "from 2 rows");
  }

  @Test
  void aPrettyPrintedDocumentIsRefusedAsSuch() {
    assertThat(Cli.fails(2, "union", jsonl("[", "  {", "    'id': 1", "  }", "]"), "--key", "id"))
        .contains("line 1", "one whole object on each line");
  }

  @Test
  void whatPythonWritesForAMissingNumberIsRead() {
    Path file =
        jsonl("{'id':'a','score':NaN}", "{'id':NaN,'score':-Infinity}", "{'id':'b','score':0.5}");

    assertThat(Cli.ok("union", file, "--key", "id", "--sort").lines()).containsExactly("a", "b");
    assertThat(Cli.ok("union", file, "--key", "id", "--where", "isnan(score)").lines())
        .containsExactly("a");
  }

  @Test
  void aKeyThatIsRespelledInLaterRecordsStopsTheJob() {
    Path file = jsonl("{'email':'ann'}\n".repeat(1100) + "{'Email':'bob'}");

    assertThat(Cli.fails(2, "union", file, "--key", "email", "--bad-records", "skip"))
        .contains("a.jsonl, line 1,101", "--optional-key")
        .doesNotContain("skip");
    assertThat(Cli.ok("union", file, "--key", "email", "--optional-key").lines())
        .containsExactly("ann");
  }

  @Test
  void aFileInWhichNoRecordHasTheKeyStopsTheJob() {
    Path in = folder.resolve("in");
    Cli.file(in, "1.jsonl", "{\"other\":1}\n".repeat(9) + "{\"email\":\"ann\"}");
    assertThat(Cli.ok("union", in, "--key", "email", "--split-size", 30).lines())
        .containsExactly("ann");
    Cli.file(in, "2.jsonl", "{\"address\":\"bob\"}\n".repeat(9));

    for (String key : List.of("--key=email", "--key-expr=lower(email)")) {
      assertThat(Cli.fails(2, "union", in, key, "--split-size", 30))
          .contains("2.jsonl has no column \"email\"", "--optional-key");
    }
    assertThat(Cli.ok("union", in, "--key", "email", "--optional-key").lines())
        .containsExactly("ann");
    assertThat(Cli.ok("union", in, "--key-expr", "coalesce(email, address)", "--sort").lines())
        .containsExactly("ann", "bob");
  }

  /** Single quotes stand for double ones. */
  private Path jsonl(String... lines) {
    return Cli.file(folder, "a.jsonl", String.join("\n", lines).replace('\'', '"'));
  }
}
