package io.overlap.cli;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static io.overlap.testing.Cli.partLines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.model.Compression;
import io.overlap.spark.storage.Codecs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PublishingTest {
  @TempDir Path folder;
  private Path input;
  private Path out;

  @BeforeEach
  void writeInput() {
    input = file(folder, "in/a.txt", "a\nb\n\na\n");
    out = folder.resolve("out");
  }

  @AfterEach
  void leavesTheInputAndNoStaging() {
    assertThat(input).hasContent("a\nb\n\na\n");
    assertThat(folder.toFile().list()).noneMatch(name -> name.startsWith(".overlap"));
  }

  @Test
  void writesPartsAReportAndAMarker() {
    assertThat(ok("union", input, "-o", out, "--count").out()).isEqualTo("2\n");
    assertThat(out.toFile().list())
        .containsExactlyInAnyOrder("part-00000.txt", "_report.json", "_SUCCESS");
    assertThat(partLines(out)).containsExactlyInAnyOrder("a", "b");
    JsonNode report = json(out.resolve("_report.json"));
    assertThat(
            List.of(
                "/status",
                "/operation",
                "/method",
                "/exact",
                "/inputs/0/rows",
                "/inputs/0/missingKeys",
                "/inputs/0/badRecords",
                "/result/count"))
        .map(field -> report.at(field).asText())
        .containsExactly("ok", "union", "buckets", "true", "4", "1", "0", "2");
    assertThat(report.get("shuffleBytes").asLong()).isPositive();
    assertThat(report.get("seconds").asDouble()).isPositive();
    assertThat(report.get("warnings").isArray()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "BZIP2", "ZSTD"})
  void compressesOneFileByItsNameAndPartsByTheOption(Compression compression) throws IOException {
    Path one = folder.resolve("keys.txt" + compression.suffix());
    ok("union", input, "-o", one, "--buckets", 3);
    ok("union", one, "-o", out, "--compression", compression, "--sort");
    try (InputStream in =
        Codecs.decompress(
            compression,
            Files.newInputStream(out.resolve("part-00000.txt" + compression.suffix())))) {
      assertThat(in).hasContent("a\nb\n");
    }
  }

  @Test
  void aSlashMakesAFolderOfAnyName() {
    Path odd = folder.resolve("new [1]/12:30 100%.txt");
    ok("union", input, "-o", odd + "/");
    ok("union", input, "-o", odd + "/", "--overwrite");
    assertThat(partLines(odd)).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void replacesAnOutputOnlyWhenToldAndWhole() {
    file(out, "part-00007.txt", "old\n");
    file(out, "_SUCCESS", "");
    Path cut = file(folder, "cut.gz", new byte[] {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, 3, 0x4b});

    assertThat(fails(2, "union", input, "-o", out)).contains("already exists", "--overwrite");
    assertThat(fails(2, "union", input, cut, "-o", out, "--overwrite")).contains(cut.toString());
    assertThat(out.toFile().list()).containsExactlyInAnyOrder("part-00007.txt", "_SUCCESS");
    assertThat(partLines(out)).containsExactly("old");

    ok("union", input, "-o", out, "--overwrite");
    assertThat(partLines(out)).containsExactlyInAnyOrder("a", "b");
    assertThat(out.resolve("_SUCCESS")).exists();
  }

  @Test
  void replacesOneFileAndDropsItsStaleChecksum() {
    Path one = file(folder, "keys.txt", "old\n");
    Path checksum = file(folder, ".keys.txt.crc", "crc");
    assertThat(fails(2, "union", input, "-o", one)).contains("already exists");
    ok("union", input, "-o", one, "--overwrite", "--sort");
    assertThat(one).hasContent("a\nb\n");
    assertThat(checksum).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"out/thesis.docx", "out/photos/part-00000", "out/day=1/notes", "out"})
  void neverDeletesWhatNoJobWrote(String name) {
    Path precious = file(folder, name, "precious");
    assertThat(fails(2, "union", input, "-o", out, "--overwrite")).contains("not a job's output");
    assertThat(precious).hasContent("precious");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "in/a.txt",
        "in",
        ".",
        "in/../in/a.txt",
        "absent/../in",
        "link",
        "link/a.txt",
        "alias.txt",
        "in/sub",
        "far/hop/../in"
      })
  void refusesToWriteOverAnInputByAnyRoute(String output) throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), input.getParent());
    Files.createSymbolicLink(folder.resolve("alias.txt"), input);
    Files.createSymbolicLink(
        Files.createDirectory(folder.resolve("far")).resolve("hop"), input.getParent());
    String place = folder + "/" + output;
    assertThat(fails(2, "union", input.getParent(), "-o", place, "--overwrite"))
        .contains("the input", "Write it somewhere else");
    assertThat(fails(2, "union", input.getParent(), "--report", place)).contains("the input");
    assertThat(input.getParent().toFile().list()).containsExactly("a.txt");
  }

  @Test
  void refusesToWriteOverAFileThatAnInputFolderLinksTo() throws IOException {
    Path links = Files.createDirectory(folder.resolve("links"));
    Files.createSymbolicLink(links.resolve("a.txt"), input);
    assertThat(fails(2, "union", links, "-o", input, "--overwrite")).contains("is the input");
    assertThat(fails(2, "union", links, "--report", input)).contains("not an earlier report");
  }

  @Test
  void anInputThatFollowsTheReportOptionByMistakeIsLeftAlone() {
    assertThat(fails(2, "union", "--report", input, file(folder, "b.txt", "b\n")))
        .contains(input + " is not an earlier report");
  }

  @Test
  void refusesAReportThatWouldBeReadOrReplaced() {
    Path report = folder.resolve("in/report.json");
    assertThat(fails(2, "union", folder + "/in/*", "--report", report)).contains("is the input");
    assertThat(report).doesNotExist();
    assertThat(fails(2, "union", input, "-o", out, "--report", out.resolve("r.json")))
        .contains("lies inside the output");
  }

  @Test
  void refusesAPlaceThatCannotBeWritten() {
    Path blocked = file(folder, "file", "").resolve("below");
    assertThat(fails(2, "union", input, "-o", blocked)).contains("Cannot write " + blocked);
    assertThat(fails(2, "union", input, "--report", blocked)).contains("Cannot write");
  }

  @Test
  void aFailureReplacesAnEarlierReportAndHidesCredentials() {
    Path report = folder.resolve("report.json");
    ok("union", input, "--report", report);
    assertThat(json(report).get("status").asText()).isEqualTo("ok");

    String told =
        fails(2, "union", "nosuch://ann:hunter2@host/a?token=hunter2", "--report", report);
    assertThat(json(report).get("status").asText()).isEqualTo("failed");
    assertThat(told + json(report)).contains("nosuch://***@host").doesNotContain("hunter2");
  }

  @Test
  void leavesPermissionsToTheUmask() throws IOException {
    Path shared = Files.createDirectory(folder.resolve("team"));
    int setGroupId = 02000;
    Files.setAttribute(shared, "unix:mode", setGroupId | 0770);
    ok("union", input, "-o", shared.resolve("out"));
    assertThat(Files.getAttribute(shared.resolve("out"), "unix:mode"))
        .isEqualTo(Files.getAttribute(Files.createDirectory(shared.resolve("plain")), "unix:mode"));
  }
}
