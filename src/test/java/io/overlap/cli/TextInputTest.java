package io.overlap.cli;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.model.Compression;
import io.overlap.spark.storage.Codecs;
import io.overlap.testing.Cli;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TextInputTest {
  @TempDir Path folder;

  @Test
  void readsAnUnderscoreFileThatIsNamedAndSkipsMarkersInFolders() {
    file(folder, "in/part-0", "a\n");
    file(folder, "in/_day=1/deep/part-0", "b\n");
    for (String marker : List.of("_SUCCESS", ".part-0.crc", "_temporary/part-1")) {
      file(folder, "in/" + marker, "marker\n");
    }
    Path optOut = file(folder, "_optout.txt", "a\n");
    assertThat(ok("subtract", folder.resolve("in"), optOut).out()).isEqualTo("b\n");
    assertThat(ok("union", folder + "/in/*").lines()).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void readsByteOrderMarksAndLineEndsAsACleanFile() throws IOException {
    String text = "\uFEFFa\r\nb\rc\nd";
    file(folder, "in/plain", text);
    for (String name : List.of("a.gz", "b.GZ", "c.bz2", "d.zst")) {
      file(folder, "in/" + name, compressed(Compression.of(name), text));
    }
    Path report = folder.resolve("report.json");
    assertThat(ok("union", folder.resolve("in"), "--split-size", 1, "--report", report).lines())
        .containsExactlyInAnyOrder("a", "b", "c", "d");
    assertThat(json(report).at("/inputs/0/rows").asInt()).isEqualTo(20);
  }

  @ParameterizedTest
  @EnumSource(names = {"GZIP", "BZIP2", "ZSTD"})
  void refusesACompressedFileThatIsCutShort(Compression compression) throws IOException {
    byte[] whole = compressed(compression, "a\nb\nc\n");
    Path cut = file(folder, "a" + compression.suffix(), Arrays.copyOf(whole, whole.length - 3));
    assertThat(fails(2, "union", cut, "--bad-records", "skip")).contains(cut + " is cut short");
  }

  @Test
  void refusesAnArchiveRatherThanTakeItsBytesForKeys() {
    assertThat(fails(2, "union", file(folder, "a.txt.ZIP", "a\n"), "--encoding", "bytes"))
        .contains("a.txt.ZIP is an archive", "Unpack it first");
  }

  @Test
  void neverTakesTwoInvalidKeysForOne() {
    Path left = file(folder, "a", "ok\ncaf\u00e9\n".getBytes(ISO_8859_1));
    Path right = file(folder, "b", "ok\ncaf\u00e8\n".getBytes(ISO_8859_1));
    assertThat(fails(2, "intersect", left, right))
        .contains(", line 2: not valid UTF-8", "--encoding");
    assertThat(ok("intersect", left, right, "--encoding", "bytes").out()).isEqualTo("ok\n");
    assertThat(ok("subtract", left, right, "--encoding", "bytes").outBytes())
        .isEqualTo("caf\u00e9\n".getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @CsvSource({
    "windows-1252, café €",
    "UTF-16, 上😀",
    "x-UTF-16LE-BOM, ਊ上",
    "Shift_JIS, 検索",
    "ISO-2022-JP, 検索",
    "IBM037, café"
  })
  void readsANamedEncodingAsUtf8(String encoding, String key) {
    Path input =
        file(folder, "a", (key + "\r\nb\n" + key + "2").getBytes(Charset.forName(encoding)));
    assertThat(ok("union", input, "--encoding", encoding, "--split-size", 5).lines())
        .containsExactlyInAnyOrder(key, "b", key + "2");
  }

  @Test
  void neverReplacesWhatAnEncodingCannotDecode() {
    Path input = file(folder, "a", new byte[] {'a', '\n', (byte) 0x81, '\n'});
    assertThat(fails(2, "union", input, "--encoding", "windows-1252"))
        .contains("line 2: not valid windows-1252");
  }

  @Test
  void pointsToTheEncodingOfUtf16() {
    assertThat(fails(2, "union", file(folder, "marked", "\uFEFFa\n".getBytes(UTF_16LE))))
        .contains("--encoding");
    assertThat(ok("union", file(folder, "late", "first line\nb\0\n")).err())
        .contains("--encoding UTF-16LE");
  }

  @Test
  void countsWhatItLeavesOutAndWarns() {
    Path input = file(folder, "a", "a\n\n b\nc\t\n\u00ff\nfar too long\n\n".getBytes(ISO_8859_1));
    Path report = folder.resolve("report.json");
    Cli ran = ok("union", input, "--bad-records", "skip", "--max-key-size", 5, "--report", report);
    assertThat(ran.lines()).containsExactlyInAnyOrder("a", " b", "c\t");
    assertThat(ran.err())
        .contains("Skipped 2 bad records", "2 keys with a blank", "--normalize trim");
    JsonNode figures = json(report).at("/inputs/0");
    assertThat(List.of("rows", "missingKeys", "badRecords"))
        .map(name -> figures.get(name).asInt())
        .containsExactly(7, 2, 2);
    assertThat(json(report).get("warnings")).hasSize(2);
  }

  @Test
  void takesAKeyOfOneMebibyteAndNoLonger() {
    String longest = "x".repeat(1 << 20);
    assertThat(ok("union", file(folder, "a", longest + "\r\n"), "--split-size", "300k").outBytes())
        .hasSize((1 << 20) + 1);
    assertThat(fails(2, "union", file(folder, "b", "a\n" + longest + "x\n")))
        .contains("line 2: longer than 1.0 MiB. Raise --max-key-size");
  }

  @Test
  void placesABadLineInALaterSplit() {
    Path input = file(folder, "a", "aaa\nbbb\nccc\n\u00ff\u00ff\u00ff\n".getBytes(ISO_8859_1));
    assertThat(fails(2, "union", input, "--split-size", 8))
        .contains(input + ", line 2 after the first 8 bytes");
  }

  @Test
  void neverTakesWhatItCannotReadForEmpty() throws Exception {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Files.createSymbolicLink(
        file(folder, "linked/a", "a\n").resolveSibling("broken"), folder.resolve("gone"));
    file(folder, "hidden/_a.txt", "a\n");

    assertThat(fails(2, "union", pipe)).contains("is a pipe or a device");
    assertThat(fails(2, "union", "-")).contains("standard input cannot be read");
    assertThat(fails(2, "union", folder.resolve("absent.txt"))).contains("No file matches");
    assertThat(fails(2, "union", folder + "/*.none")).contains("No file matches");
    assertThat(fails(2, "union", folder + "/[a")).contains("not a valid glob. Close each [");
    assertThat(fails(2, "union", folder.resolve("linked"))).contains("broken");
    assertThat(fails(2, "union", folder.resolve("hidden"))).contains("holds no data file");
  }

  @Test
  void anEmptyFileOrAnEmptyJobOutputIsAnEmptySetWithAWarning() {
    Path empty = file(folder, "empty", "");
    Path output = file(folder, "output/_SUCCESS", "").getParent();
    Cli ran = ok("subtract", file(folder, "a", "a\n"), empty, "--with", output);
    assertThat(ran.out()).isEqualTo("a\n");
    assertThat(ran.err()).contains(empty + " is empty", output + " is empty");
  }

  @Test
  void readsFilesOfAnyName() {
    List<String> names =
        List.of(
            "a b",
            "a,b",
            "a[1]",
            "{a}",
            "12:30",
            "100%",
            "a%20b",
            "a#b",
            "a?",
            "a*",
            "a\\b",
            " a ",
            "x:y/[z]/a");
    List<Path> files =
        names.stream().map(name -> file(folder, "in:1/" + name, "<" + name + ">")).toList();
    List<String> keys = names.stream().map(name -> "<" + name + ">").toList();
    assertThat(ok("occurs", "--times", 1, files).lines()).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(ok("occurs", "--times", 2, folder.resolve("in:1"), folder + "/in*/*").lines())
        .containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void twoStarsMatchFoldersAtAnyDepth() {
    for (String name : List.of("a.txt", "x/b.txt", "x/y/z/c.txt", "x/d.log", "_temporary/e.txt")) {
      file(folder, name, name);
    }
    assertThat(ok("occurs", "--times", 1, folder + "/**/*.txt").lines())
        .containsExactlyInAnyOrder("a.txt", "x/b.txt", "x/y/z/c.txt");
    assertThat(ok("union", "file://" + folder + "/{a.txt,x/?.log}").lines())
        .containsExactlyInAnyOrder("a.txt", "x/d.log");
  }

  @Test
  void followsALinkBeforeGoingUpAsTheShellDoes() throws IOException {
    file(folder, "a", "beside the link\n");
    file(folder, "far/a", "beside the target\n");
    Files.createSymbolicLink(
        folder.resolve("link"), Files.createDirectory(folder.resolve("far/target")));
    assertThat(ok("union", folder + "/link/../a").out()).isEqualTo("beside the target\n");
  }

  private static byte[] compressed(Compression compression, String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (OutputStream out = Codecs.compress(compression, bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
