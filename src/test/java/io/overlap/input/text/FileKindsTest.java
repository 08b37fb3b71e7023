package io.overlap.input.text;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import io.overlap.testing.Awkward;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compressed files as other programs write them, and files that are not what their names say. */
class FileKindsTest {
  private static final byte[] TEXT = "a\nb\n".getBytes(UTF_8);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "lz4", "deflate"})
  void readsTextAsSparkCompressesIt(String codec) {
    Path in = folder.resolve("in");
    TestSpark.session()
        .range(0, 60_000, 1, 1)
        .selectExpr("concat('key-', id)")
        .write()
        .option("compression", codec)
        .text(in.toString());

    assertThat(ok("union", in, "--count").lines()).containsExactly("60000");
  }

  @Test
  void readsTextAsTheShellCompressesIt() throws IOException {
    try (var out =
        new FramedLZ4CompressorOutputStream(Files.newOutputStream(folder.resolve("a.lz4")))) {
      out.write(TEXT);
    }
    try (var out =
        new FramedSnappyCompressorOutputStream(Files.newOutputStream(folder.resolve("b.snappy")))) {
      out.write(TEXT);
    }
    try (var out =
        new ZstdOutputStream(Files.newOutputStream(folder.resolve("c.txt.zstd"))).setLong(28)) {
      out.write(TEXT);
      out.flush();
    }

    Cli ran = ok("union", folder);
    assertThat(ran.lines()).containsExactlyInAnyOrder("a", "b");
    assertThat(ran.err()).contains("from 6 rows");
  }

  @Test
  void aBinaryFileWithNoSuffixIsNamedForWhatItIs() throws IOException {
    Path in = file(folder, "a.txt", TEXT);
    ok("union", in, "-o", folder.resolve("a.gz"));
    Map<Path, String> advice =
        Map.of(
            Awkward.file("time.parquet"), "--format parquet",
            Awkward.file("time.orc"), "--format orc",
            file(folder, "avro", "Obj\u0001\u0004"), "--format avro",
            folder.resolve("a.gz"), "End the name in .gz");

    for (Path known : advice.keySet()) {
      Path bare = file(folder, "0001_00000", Files.readAllBytes(known));
      for (List<String> options :
          List.of(
              List.of("--split-size=100"),
              List.of("--encoding=bytes"),
              List.of("--bad-records=skip"),
              List.of("--format=csv"))) {
        assertThat(fails(2, "union", bare, options))
            .contains(advice.get(known))
            .doesNotContain("--encoding");
      }
    }
    assertThat(fails(2, "union", file(folder, "a.avro", "Obj\u0001")))
        .contains("spark-avro", "--jars");
    assertThat(ok("union", file(folder, "words", "ORCHARD\nPAR1\n"), "--count").lines())
        .containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void utf16WithNoMarkIsRefusedByItsName(String encoding) {
    Path in = file(folder, "a.txt", "ann\nbob".getBytes(Charset.forName(encoding)));

    assertThat(fails(2, "union", in, "--bad-records", "skip")).contains("--encoding " + encoding);
    assertThat(ok("union", in, "--encoding", encoding).lines())
        .containsExactlyInAnyOrder("ann", "bob");
  }

  @Test
  void anOutputIsInTheFormatThatItsNameSaysOrIsRefused() throws IOException {
    Path in = file(folder, "a.txt", TEXT);

    ok("union", in, "--sort", "-o", folder.resolve("r.txt.xz"));
    try (var out =
        new org.tukaani.xz.XZInputStream(Files.newInputStream(folder.resolve("r.txt.xz")))) {
      assertThat(out.readAllBytes()).isEqualTo(TEXT);
    }
    for (String name : List.of("r.avro", "r.csv.zip", "r.tar.gz")) {
      assertThat(fails(2, "union", in, "-o", folder.resolve(name))).contains("cannot be written");
      assertThat(folder.resolve(name)).doesNotExist();
    }
  }
}
