package io.overlap.cli;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardsTest {
  @TempDir Path folder;

  @Test
  void aListThatSpellsEveryPathDifferentlyPublishesNothing() {
    Path listing = file(folder, "listing", "/data/a\n/data/b\n/data/c\n");
    Path referenced = file(folder, "referenced", "data/a\ndata/b\ndata/c\n");
    Path earlier = file(folder, "orphans/part-00000.txt", "earlier\n");
    Path marker = file(folder, "orphans/_SUCCESS", "");
    Path report = folder.resolve("report.json");

    assertThat(
            fails(
                3,
                "subtract",
                listing,
                referenced,
                "--max-result",
                "10%",
                "-o",
                earlier.getParent(),
                "--overwrite",
                "--report",
                report))
        .contains(
            "The guard --max-result 10% tripped: the result has 3 keys, and the first input 3 rows. Nothing was published.");
    assertThat(earlier).hasContent("earlier");
    assertThat(marker).exists();
    assertThat(folder.toFile().list())
        .containsExactlyInAnyOrder("listing", "referenced", "orphans", "report.json");
    assertThat(json(report).get("status").asText()).isEqualTo("guard");
    assertThat(json(report).at("/result/count").asInt()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "--min-result 3 --max-result 3, 0",
    "--min-result 37.5% --max-result 37.5%, 0",
    "--min-result 4, 3",
    "--min-result 37.6%, 3",
    "--max-result 2 --count, 3",
    "--max-result 37.4%, 3"
  })
  void boundsAreInclusiveAndPrintNothingWhenTripped(String guards, int exitCode) {
    Cli ran =
        Cli.run("union", file(folder, "a", "a\nb\nc\na\na\na\na\na\n"), List.of(guards.split(" ")));
    assertThat(ran.exitCode()).isEqualTo(exitCode);
    assertThat(ran.lines()).hasSize(exitCode == 0 ? 3 : 0);
  }

  @Test
  void blankLinesAreNoRowsForAListThatArrivesEmpty() {
    Path customers = file(folder, "customers", "a\nb\n");
    Path optOut = file(folder, "opt-out", "\n\n");
    assertThat(fails(3, "subtract", customers, optOut, "--min-input-rows", 1))
        .contains(optOut + " has 0 rows with a key");
    assertThat(ok("occurs", "--times", 1, customers, "--min-input-rows", 2).lines()).hasSize(2);
  }

  @Test
  void aFolderOrItsPartsNeedTheirMarker() {
    Path export = file(folder, "export/part-00000", "a\n").getParent();
    Path list = file(folder, "list.txt", "a\n");
    for (Object named : List.of(export, export + "/part-*")) {
      assertThat(fails(3, "intersect", list, named, "--require-success"))
          .contains(export + " has no _SUCCESS");
    }
    file(export, "_SUCCESS", "");
    assertThat(ok("intersect", list, export, "--require-success").out()).isEqualTo("a\n");
  }
}
