package io.overlap.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareCommandTest {
  @TempDir Path folder;
  private Path march;
  private Path april;
  private Path out;

  @BeforeEach
  void writeInputs() {
    march = Cli.file(folder, "march.txt", "ann\nbob\nbob\ncy\ndee\n");
    april = Cli.file(folder, "april.txt", "cy\ndee\n\neve\n");
    out = folder.resolve("out");
  }

  @Test
  void printsTheTablesThatTheGuideShows() throws IOException {
    Cli ran = Cli.ok("compare", march, april);

    assertThat(ran.out())
        .isEqualTo(
            """
            Rows  Distinct  Duplicates  No key  Input
               5         4           1       0  march.txt
               4         3           0       1  april.txt

            Keys   Share  Region
               2  40.00%  march.txt only
               2  40.00%  march.txt + april.txt
               1  20.00%  april.txt only
               5    100%  (all regions)

            Shared  Jaccard  Of first  Of second  Pair
                 2   40.00%    50.00%     66.67%  march.txt, april.txt
            """);
    assertThat(ran.err()).contains("compare: 3 keys absent from some input, from 9 rows");
  }

  @Test
  void jsonIsTheReport() {
    Cli ran = Cli.ok("compare", march, april, "--json", "--names", "old, new");

    JsonNode report = Cli.json(Cli.file(folder, "printed.json", ran.out()));
    assertThat(report.get("status").asText()).isEqualTo("ok");
    assertThat(report.at("/result/count").asInt()).isEqualTo(3);
    assertThat(report.get("regions").toString().replace('"', '\''))
        .isEqualTo(
            "[{'inputs':['old'],'count':2},{'inputs':['old','new'],'count':2},"
                + "{'inputs':['new'],'count':1}]");
    assertThat(report.at("/pairs/0/jaccard").asDouble()).isEqualTo(0.4);
    assertThat(report.at("/sets/0/duplicates").asInt()).isEqualTo(1);
  }

  @Test
  void thePageHoldsKeysOnlyIfSamplesAreAskedFor() {
    Path page = folder.resolve("page.html");
    Cli.ok("compare", march, april, "--html", page);
    assertThat(page).content().contains("<svg", "march.txt").doesNotContain("<code>", "bob");

    Cli ran = Cli.ok("compare", march, april, "--html", page, "--samples", 5);
    assertThat(page).content().contains("<code>ann</code>", "<code>bob</code>");
    assertThat(ran.out()).containsSubsequence("march.txt only", "\"ann\"", "\"bob\"", "\"cy\"");
  }

  @Test
  void aKeyThatWasTakenForAHeaderStaysOutOfThePage() {
    Path list = Cli.file(folder, "list.csv", "annabel\nbob\n");
    Path page = folder.resolve("page.html");
    Cli.ok("compare", list, april, "--html", page);
    assertThat(page).content().contains("list.csv").doesNotContain("annabel");
  }

  @Test
  void thePageReplacesAnotherKindOfFileOnlyIfAsked() {
    Path index = Cli.file(folder, "index.html", "<!DOCTYPE html>\n<p>mine");
    assertThat(Cli.fails(2, "compare", march, april, "--html", index)).contains("--overwrite");
    assertThat(index).content().endsWith("mine");

    Cli.ok("compare", march, april, "--html", index, "--overwrite");
    assertThat(index).content().contains("<svg");
  }

  @Test
  void controlCharactersNeverReachTheTerminal() {
    Path odd = Cli.file(folder, "odd\033[2J.txt", "\033]0;title\007\n");
    Cli ran = Cli.ok("compare", odd, april, "--samples", 1);
    assertThat(ran.out() + ran.err())
        .doesNotContain("\033", "\007")
        .contains("odd\\u001B[2J.txt", "\\u001B]0;title\\u0007");
  }

  @ParameterizedTest
  @CsvSource({"text,text", "csv,csv", "jsonl,json", "parquet,parquet", "orc,orc"})
  void sparkReadsTheRegionsBackAsOneTable(String format, String sparkFormat) {
    Cli.ok("compare", march, april, "--names", "A,B/%", "-o", out, "--output-format", format);

    assertThat(
            TestSpark.session()
                .read()
                .format(sparkFormat)
                .option("header", true)
                .load(out.toString())
                .collectAsList())
        .map(row -> row.getString(0) + " " + row.getString(row.fieldIndex("region")))
        .containsExactlyInAnyOrder("ann A", "bob A", "cy A+B/%", "dee A+B/%", "eve B/%");
    assertThat(out.resolve("_SUCCESS")).exists();
    assertThat(Cli.json(out.resolve("_report.json")).get("regions")).hasSize(3);
  }

  @Test
  void typedAndTextKeysOfAnyFormatAreComparedAsOne() {
    Path parquet = folder.resolve("ids");
    TestSpark.session().range(1, 5).write().parquet(parquet.toString());
    Path csv = Cli.file(folder, "ids.csv", "id,note\n3,x\n4,y\n5,z\n");
    Path json = Cli.file(folder, "ids.jsonl", "{\"id\": 4}\n{\"id\": null}\n");

    Cli ran = Cli.ok("compare", parquet, csv, "--with", json, "--key=id", "--names=P,C,J");

    assertThat(ran.lines())
        .contains(
            "   2         1           0       1  J",
            "   2  40.00%  P only",
            "   1  20.00%  C only",
            "   1  20.00%  P + C only",
            "   1  20.00%  P + C + J");
    assertThat(Cli.ok("compare", parquet, parquet, "--names=a,b").err()).contains("bitmap, exact");
  }

  @Test
  void aKeyOfSeveralColumnsKeepsThemEvenIfOneIsCalledRegion() {
    Path old = Cli.file(folder, "old.csv", "region,shop\nnorth,1\nsouth,1\n");
    Path now = Cli.file(folder, "now.csv", "region,shop\nnorth,1\n");

    Cli ran = Cli.ok("compare", old, now, "--key=region,shop", "--samples=1", "-o", out);

    assertThat(ran.out()).contains("\"south, 1\"");
    assertThat(Cli.partLines(out.resolve("region=old.csv")))
        .containsExactly("key_region,shop", "south,1");
  }

  @Test
  void anEarlierOutputIsReplacedWhole() {
    Cli.ok("compare", march, april, "--names=A,B", "-o", out);
    assertThat(Cli.fails(2, "compare", march, april, "-o", out)).contains("--overwrite");

    Cli.ok("compare", march, march, "--names=A,B", "-o", out, "--overwrite", "--sort");
    assertThat(out.toFile().list()).containsOnly("region=A+B", "_SUCCESS", "_report.json");
    assertThat(Cli.partLines(out.resolve("region=A+B"))).containsExactly("ann", "bob", "cy", "dee");
  }

  @Test
  void emptyInputsHaveNoRegions() {
    Path empty = Cli.file(folder, "empty.txt", "");
    Cli ran = Cli.ok("compare", empty, empty, "--names=A,B", "-o", out, "--max-result", 0);
    assertThat(ran.out()).contains("0      -  (all regions)");
    assertThat(out.toFile().list()).containsOnly("_SUCCESS", "_report.json");
  }

  @Test
  void guardsJudgeTheKeysThatSomeInputLacks() {
    Path report = folder.resolve("report.json");
    Path page = folder.resolve("page.html");
    List<Object> written = List.of("-o", out, "--html", page, "--report", report);

    assertThat(Cli.fails(3, "compare", march, april, "--max-result", 2, written))
        .contains("the result has 3 keys");
    assertThat(Cli.json(report).get("status").asText()).isEqualTo("guard");
    assertThat(Cli.json(report).get("regions")).hasSize(3);
    assertThat(folder.toFile().list()).containsOnly("march.txt", "april.txt", "report.json");

    Path copy = Cli.file(folder, "copy.txt", "dee\ncy\nbob\nann\n");
    Cli.ok("compare", march, copy, "--max-result", 0, written);
    assertThat(page).exists();
  }

  @Test
  void equalFileNamesAreToldApartByTheirPathsButMakeNoFolders() {
    Path namesake = Cli.file(folder, "new/march.txt", "ann\n");
    assertThat(Cli.ok("compare", march, namesake).out()).contains(march + " + " + namesake);
    assertThat(Cli.fails(2, "compare", march, namesake, "-o", out))
        .contains("Two inputs are named \"march.txt\"", "--names");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--names a,a              | Two inputs are named \"a\"",
        "--names a,A -o {out}     | Two inputs are named \"A\"",
        "--names a+b,c -o {out}   | holds a +",
        "--names a,{long} -o {out}| 255 bytes",
        "--names a                | 1 name for 2 inputs",
        "--names a,               | an empty name",
        "--samples 101            | --samples must be from 0 to 100",
        "-o {out}.csv             | must name a folder",
        "--output-format jsonl    | need -o",
        "--output-format roaring -o {out} | holds one set",
        "--html {march}           | march.txt",
      })
  void refusesWhatCannotBeDone(String options, String message) {
    String filled =
        options
            .replace("{out}", out.toString())
            .replace("{march}", march.toString())
            .replace("{long}", "é".repeat(130));
    assertThat(Cli.fails(2, "compare", march, april, List.of(filled.split(" ", -1))))
        .contains(message);
    assertThat(folder.toFile().list()).containsOnly("march.txt", "april.txt");
    assertThat(march).content().startsWith("ann");
  }
}
