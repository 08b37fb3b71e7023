package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.input.Scan;
import io.overlap.input.records.ReadSettings;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.spark.rows.PackedRows;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code --null}, and the backslashes of the exports that need it. */
class NullsAndEscapesTest {
  private static final ReadSettings LIMITS = new ReadSettings(1000, 1000, false);
  private static final List<String> PIECES =
      List.of(
          "a", "é", "N", "\\N", "null", "\\", "\"", "\t", "\n", "\r", ",", "|", "\0", "\b", " ",
          "plain");

  @TempDir Path folder;

  /** How each program writes a value that is not null. */
  private enum Export {
    MYSQL("tsv", '\t', "\\N", "escape=\\", "quote=none"),
    MYSQL_BATCH("tsv", '\t', "null", "escape=\\", "quote=none"),
    MYSQL_ENCLOSED("csv", ',', "\\N", "escape=\\"),
    POSTGRESQL("tsv", '\t', "\\N", "escape=\\", "quote=none"),
    REDSHIFT("csv", '|', "\\N", "escape=\\", "quote=\""),
    RFC_4180("csv", ',', "null");

    final String suffix;
    final char delimiter;
    final String nullText;

    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> options;

    Export(String suffix, char delimiter, String nullText, String... options) {
      this.suffix = suffix;
      this.delimiter = delimiter;
      this.nullText = nullText;
      this.options = List.of(options);
    }

    String cell(String value) {
      if (value == null) {
        return nullText;
      }
      String doubled = value.replace("\\", "\\\\").replace("\0", "\\0");
      String lettered = doubled.replace("\t", "\\t").replace("\n", "\\n");
      return switch (this) {
        case MYSQL -> doubled.replaceAll("[\t\n]", "\\\\$0");
        case MYSQL_BATCH -> value.equals(nullText) ? "nul\\l" : lettered;
        case MYSQL_ENCLOSED -> '"' + doubled.replaceAll("[\"\n]", "\\\\$0") + '"';
        case POSTGRESQL -> lettered.replace("\r", "\\r").replace("\b", "\\b");
        case REDSHIFT -> '"' + doubled.replaceAll("[\"\r\n|]", "\\\\$0") + '"';
        case RFC_4180 -> '"' + value.replace("\"", "\"\"") + '"';
      };
    }

    Input input(Path path) {
      Input input =
          Input.of(path.toString()).withoutHeader().withDelimiter(delimiter).withNullText(nullText);
      for (String option : options) {
        input = input.withOption(option.split("=", 2)[0], option.split("=", 2)[1]);
      }
      return input;
    }

    List<String> flags() {
      return Stream.concat(
              Stream.of("--no-header", "--delimiter=" + delimiter, "--null=" + nullText),
              options.stream().map(option -> "--option=" + option))
          .toList();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anExportGivesItsValuesWhereverItIsCutAndAfterItIsWrittenAgain(Export export) {
    var random = new Random(export.name().hashCode());
    List<List<String>> rows = new ArrayList<>(List.of(List.of("", "", "")));
    for (int i = 0; i < 400; i++) {
      rows.add(Arrays.asList(value(random), "p", value(random)));
    }
    String text =
        rows.stream()
            .map(row -> row.stream().map(export::cell).toList())
            .map(cells -> String.join(String.valueOf(export.delimiter), cells) + "\n")
            .collect(Collectors.joining());
    Path file = Cli.file(folder, "a." + export.suffix, text);

    try (var run = new Run(TestSpark.session())) {
      Scan scan = Scans.of(run, export.input(file).withKey("3"), LIMITS, text.length() / 12);
      assertThat(rows(scan, 3)).isEqualTo(rows);
      assertThat(scan.keys().flatMap(batch -> Batches.keys(batch).iterator()).collect())
          .isEqualTo(
              rows.stream()
                  .map(row -> row.get(2))
                  .filter(key -> key != null && !key.isEmpty())
                  .map(key -> new String(key.getBytes(UTF_8), ISO_8859_1))
                  .toList());
    }

    Path none = Cli.file(folder, "none.txt", "absent\n");
    List<Object> all = List.of("subtract", file, none, "--key=3", "--rows");
    Cli.ok(all, export.flags(), "--sort", "-o", folder + "/sorted");
    Cli.ok(all, export.flags(), "--partition-by=c2", "-o", folder + "/parts");
    try (var run = new Run(TestSpark.session())) {
      assertThat(rows(Scans.of(run, export.input(folder.resolve("sorted")), LIMITS, 1 << 20), 3))
          .containsExactlyInAnyOrderElementsOf(rows);
      Input part = export.input(folder.resolve("parts/c2=p"));
      assertThat(rows(Scans.of(run, part, LIMITS, 1 << 20), 2))
          .isEqualTo(
              rows.stream().skip(1).map(row -> Arrays.asList(row.get(0), row.get(2))).toList());
    }
  }

  @Test
  void aKeyOfBackslashNIsRefusedUntilNullSaysWhatItIs() {
    Path file = Cli.file(folder, "a.tsv", "1\tann@x.test\n2\t\\N\n3\t\\N\n");
    List<Object> dedupe = List.of("dedupe", file, "--no-header", "--key=2");

    assertThat(Cli.fails(2, dedupe, "--bad-records=skip")).contains("line 2", "--null '\\N'");
    assertThat(Cli.ok(dedupe, "--null=\\N").lines()).hasSize(3);
    assertThat(Cli.ok(dedupe, "--null=").lines()).hasSize(2);
    assertThat(Cli.ok(dedupe, "--where=c1 = 1").lines()).hasSize(1);
    assertThat(Cli.fails(2, dedupe, "--where=c1 > 1", "--bad-records=skip")).contains("--null");
    assertThat(Cli.fails(2, "union", file, "--no-header", "--key-expr=lower(c2)"))
        .contains("--null");
    assertThat(Cli.ok("dedupe", file, file, "--no-header").lines()).hasSize(3);
    assertThat(Cli.ok("dedupe", file, "--no-header", "--key=1").lines()).hasSize(3);
  }

  @Test
  void nullIsFoundAmongPlainRecordsAndInAnInputThatFollowsAnothersKey() {
    String plain = "1,ann\n".repeat(100);
    Path file = Cli.file(folder, "a.csv", "id,name\n" + plain + "2,\\N\n3,NULL\n" + plain);
    Path quoted = Cli.file(folder, "b.csv", "id,name\n4,\"\\N\"\n");

    assertThat(Cli.fails(2, "union", quoted, file, "--left-key=name")).contains("a.csv, line 102");
    assertThat(Cli.ok("union", file, "--key=name", "--null=NULL", "--sort").lines())
        .containsExactly("\\N", "ann");
    assertThat(Cli.ok("union", quoted, "--key=name").lines()).containsExactly("\\N");
    assertThat(Cli.ok("union", quoted, file, "--count").out()).isEqualTo("4\n");
  }

  @Test
  void nullIsRefusedWhereItCanDoNothing() {
    Path text = Cli.file(folder, "a.txt", "\\N\n");
    Path csv = Cli.file(folder, "a.csv", "id,name\n1,\\N\n");

    assertThat(Cli.fails(2, "union", text, "--null=\\N")).contains("--null is for CSV");
    assertThat(Cli.fails(2, "union", csv, "--null=a,b")).contains("can match no cell");
    assertThat(Cli.ok("union", csv, text, "--key=name", "--null=\\N").lines())
        .containsExactly("\\N");
  }

  @Test
  void theOptionsDecideWhatABackslashOutsideQuotesMeansWhereBothReadingsAreTables() {
    Path tabs = Cli.file(folder, "a.tsv", "path\tn\nC:\\temp\t1\n");
    Path commas = Cli.file(folder, "a.csv", "path,n\nC:\\temp,1\n");
    Path quoted = Cli.file(folder, "b.tsv", "path\tn\n\"C\"\t1\n");
    Path broken = Cli.file(folder, "c.tsv", "path\tn\na\\\tb\t1\n");
    List<String> options = List.of("--key=path", "--option=escape=\\");

    assertThat(Cli.ok("union", tabs, options).lines()).containsExactly("C:\\temp");
    assertThat(Cli.ok("union", tabs, options, "--null=\\N").lines()).containsExactly("C:\temp");
    assertThat(Cli.ok("union", tabs, commas, options, "--null=\\N", "--option=quote=\"").lines())
        .containsExactly("C:\\temp");
    assertThat(Cli.fails(2, "union", commas, options, "--null=\\N"))
        .contains("quote=none", "quote=\"");
    assertThat(Cli.fails(2, "union", quoted, options, "--null=\\N"))
        .contains("quote=none", "quote=\"");
    assertThat(Cli.ok("union", broken, options).lines()).containsExactly("a\tb");
    assertThat(Cli.fails(2, "union", broken, options, "--option=quote=\""))
        .contains("line 2", "quote=none");
    Path hint = Cli.file(folder, "d.tsv", "sep=;\n1\n");
    assertThat(
            Cli.ok("union", hint, "--no-header", "--option=escape=\\", "--option=quote=none")
                .lines())
        .containsExactlyInAnyOrder("sep=;", "1");
  }

  @Test
  void crLfIsOneLineEndWhereverTheFileIsCut() {
    Path file = Cli.file(folder, "a.tsv", "ab\r\n".repeat(12));

    try (var run = new Run(TestSpark.session())) {
      Scan scan = Scans.of(run, Export.POSTGRESQL.input(file), LIMITS, 5);
      assertThat(rows(scan, 1)).hasSize(12).containsOnly(List.of("ab"));
    }
  }

  @Test
  void aFirstLineWithStrayQuotesIsNamed() {
    Path commas = Cli.file(folder, "a.csv", "1,\"N,\"Oslo\"\n2,\"x\",\"Lima\"\n");
    Path semicolons = Cli.file(folder, "b.csv", "1;\"N;\"Oslo\"\n2;\"x\";\"Lima\"\n");
    Path header = Cli.file(folder, "c.csv", "id,\"N,\"city\"\n2,x,Lima\n");

    for (Path file : List.of(commas, semicolons)) {
      assertThat(Cli.fails(2, "union", file, "--no-header", "--key=1"))
          .contains("line 1: its quotes do not pair up");
    }
    assertThat(Cli.fails(2, "union", header, "--key=id")).contains("line 1: its quotes");
  }

  private static String value(Random random) {
    return random.nextInt(8) == 0
        ? null
        : random
            .ints(random.nextInt(4), 0, PIECES.size())
            .mapToObj(PIECES::get)
            .collect(Collectors.joining());
  }

  private static List<List<String>> rows(Scan scan, int width) {
    return scan.rows(scan.source().rows())
        .flatMap(batch -> cells(batch.rows(), width).iterator())
        .collect();
  }

  private static List<List<String>> cells(KeyBatch rows, int width) {
    return IntStream.range(0, rows.size())
        .mapToObj(i -> PackedRows.at(rows, i, width))
        .<List<String>>map(
            row ->
                IntStream.range(0, width)
                    .mapToObj(i -> Objects.toString(row.getUTF8String(i), null))
                    .collect(Collectors.toCollection(ArrayList::new)))
        .toList();
  }
}
