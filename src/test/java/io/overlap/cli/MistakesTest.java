package io.overlap.cli;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A newcomer's wrong arguments and wrong files, each answered with what to do next. */
class MistakesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          -v | Give a command: intersect, subtract, union,
          bitmap | Give a command: build, query or info.
          minus a b | 'minus' is not a command. Give intersect, subtract,
          bloom make | 'make' is not a command. Give plan, build,
          bloom build a b -o f | 'b' is an argument too many. Put quotes around a glob
          occurs a | Missing required option: '--times=T'
          union a --approx | overlap union has no option --approx. It goes after intersect, subtract or diff.
          union a --output-format xml | Cannot write the format "xml". Give text, csv, csv-excel, tsv,
          intersect a b --prefilter yes | --prefilter takes auto, on, off or fingerprints, not 'yes'.
          union a --buckets x | --buckets takes a whole number, not 'x'.
          union a --buckets 99999999999 | --buckets takes a number of fewer digits
          union a --conf x | --conf takes KEY=VALUE, and one was given with no '='.
          union a --min-input-rows few | --min-input-rows: 'few' is not a count. Write it like 5000,
          union a -o - | --output: '-' does not stand for stdout. Name a path,
          union a --report - | --report: '-' does not stand for stdout.
          union a -o both.xlsx | Name a .csv file, and add --output-format csv-excel.
          union nosuch://host/a | add the store's connector
          union a --format jdbc | Check its name, and the source's settings in --option.
          bloom info absent.bloom | does not exist. Check the path.
          """)
  void wrongArguments(String arguments, String advice) {
    assertThat(fails(2, List.of(arguments.split(" ")))).contains(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          union | a.xlsx | Save it as CSV
          union | a.bloom | overlap bloom query FILTER INPUT
          union | a.parquet | Restore any damaged file, or name the right format with --format.
          bloom info | a.txt | Name a filter before the input, or make one with: overlap bloom build
          bitmap info | a.txt | Sets are saved by overlap bitmap build.
          """)
  void wrongFiles(String command, String name, String advice) {
    assertThat(fails(2, List.of(command.split(" ")), file(folder, name, "some other content\n")))
        .contains(name, advice);
  }

  @Test
  void aBrokenLink() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("a.txt"), folder.resolve("gone"));
    assertThat(fails(2, "union", link)).contains("a.txt", "Check the path, its links");
  }

  @Test
  void textThatIsNamedAsASpreadsheetIsReadOnceItsFormatIsGiven() {
    Path export = file(folder, "export.xls", "id\tname\n7\tAnn\n");
    assertThat(ok("union", export, "--format=tsv", "--key=id").lines()).containsExactly("7");
  }

  @Test
  void aMisplacedSecretIsNotRepeated() {
    assertThat(fails(2, "union", "a", "--optoin", "password=hunter2")).doesNotContain("hunter2");
    assertThat(fails(2, "union", "a", "--optoin=password=hunter2")).doesNotContain("hunter2");
    assertThat(fails(2, "bloom", "info", "f", "password=hunter2")).doesNotContain("hunter2");
  }

  @Test
  void countsAreWrittenAlikeEverywhere() {
    for (String count : List.of("2000000", "2_000_000", "2m", "2e6", "0.002b")) {
      assertThat(ok("bloom", "plan", "--expected-keys", count).out()).contains(" 2,000,000\n");
    }
    assertThat(fails(3, "union", file(folder, "a.txt", "x\n"), "--min-input-rows", "1k"))
        .contains("--min-input-rows");
  }

  @Test
  void aWrongCommandLineLeavesAnEarlierReportAndAWrongInputReplacesIt() {
    Path input = file(folder, "a.txt", "x\n");
    Path report = folder.resolve("report.json");
    ok("union", input, "--report", report);

    fails(2, "union", input, "--report", report, "--srot");
    assertThat(json(report).get("status").asText()).isEqualTo("ok");

    fails(2, "union", folder.resolve("absent.txt"), "--report", report);
    assertThat(json(report).get("status").asText()).isEqualTo("failed");
  }
}
