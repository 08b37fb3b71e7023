package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.testing.Cli;
import io.overlap.testing.RoaringOracle;
import io.overlap.testing.SharedData;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntegerCommandsTest {
  private static final String ENDS = "-9223372036854775808 -1 1 4294967295 9223372036854775807";

  @TempDir Path dir;

  @Test
  void keysCompareByValueAndSortByIt() {
    Path a = Cli.file(dir, "a.txt", "\uFEFF10\r\n +9\r\n-0\r\n-20\r\n009\r\n77");
    Path b = lines("b.txt", "9 0 10 -20 5");
    Path report = dir.resolve("report.json");

    assertThat(sorted("intersect", a, b, "--report", report)).isEqualTo("-20 0 9 10");
    assertThat(sorted("occurs", "--times", "3+", a, b)).isEqualTo("9");
    JsonNode json = Cli.json(report);
    assertThat(json.get("method").asText()).isEqualTo("bitmap");
    assertThat(json.get("exact").asBoolean()).isTrue();
    assertThat(json.at("/result/count").asLong()).isEqualTo(4);
    assertThat(json.findValuesAsText("rows")).containsExactly("6", "5");
  }

  @Test
  void missingKeysAreCountedAndMatchNothing() {
    Path report = dir.resolve("report.json");
    Path a = Cli.file(dir, "a.txt", "1\n2\n\n");
    Path b = Cli.file(dir, "b.txt", "2\n\n");

    assertThat(sorted("subtract", a, b, "--report", report)).isEqualTo("1");
    assertThat(Cli.json(report).findValuesAsText("missingKeys")).containsExactly("1", "1");
  }

  @Test
  void bothEndsOfTheRangeStayApartInEveryOrder() throws IOException {
    List<Path> sets = new ArrayList<>();
    for (String value : ENDS.split(" ", -1)) {
      sets.add(RoaringOracle.write(dir.resolve(value + ".roaring64"), Long.parseLong(value)));
    }
    // A task takes its blocks in any order, so it is enough that each set comes first and last.
    for (int turn = 0; turn < sets.size(); turn++) {
      Collections.rotate(sets, 1);
      Path united = dir.resolve("united" + turn + ".roaring64");
      Cli.ok("union", sets, "-o", united);
      assertThat(RoaringOracle.read(united)).isEqualTo(values(ENDS));
    }
    assertThat(sorted("union", sets)).isEqualTo(ENDS);
  }

  @Test
  void rawAndSavedInputsNeedNoFlag() throws IOException {
    Path narrow = Cli.file(dir, "a.u32le", new byte[] {-1, -1, -1, -1, 1, 0, 0, 0});
    Path wide = Cli.file(dir, "b.i64le", new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
    Path saved = RoaringOracle.write(dir.resolve("c.roaring"), 1, 7);

    assertThat(Cli.ok("union", narrow, wide, saved, "--sort").lines())
        .containsExactly("-1", "1", "7", "4294967295");
    assertThat(Cli.ok("intersect", saved, lines("text.txt", "7 01")).lines()).containsExactly("7");
  }

  @Test
  void integerColumnsOfAnyWidthNeedNoFlag() {
    Path ints = dir.resolve("ints");
    Path longs = dir.resolve("longs");
    Path report = dir.resolve("report.json");
    TestSpark.session().sql("VALUES 1, 2, 5, NULL AS t(id)").write().parquet(ints.toString());
    TestSpark.session()
        .sql("VALUES 2L, 5L, 4294967297L, NULL AS t(id)")
        .write()
        .parquet(longs.toString());

    assertThat(Cli.ok("subtract", ints, longs, "--report", report).lines()).containsExactly("1");
    assertThat(Cli.json(report).get("method").asText()).isEqualTo("bitmap");
    assertThat(Cli.json(report).findValuesAsText("missingKeys")).containsExactly("1", "1");
  }

  @Test
  void aSavedSetChoosesWholeRows() throws IOException {
    Path set = RoaringOracle.write(dir.resolve("set.roaring"), 7);
    Path people = lines("people.csv", "id,name 007,Ann 8,Bo 7,Cy");

    assertThat(Cli.ok("bitmap", "query", set, people, "--key", "id", "--rows").lines())
        .containsExactlyInAnyOrder("id,name", "007,Ann", "7,Cy");
  }

  @Test
  void aLineThatIsNoIntegerIsABadRecord() {
    Path words = lines("words.txt", "1 2 1e3");
    Path large = lines("large.txt", "5 9223372036854775808");

    assertThat(Cli.fails(2, "union", "--integers", words))
        .contains(words + ", line 3", "1e3", "is not an integer", "--bad-records skip");
    assertThat(Cli.fails(2, "union", "--integers", large))
        .contains(large + ", line 2", "9223372036854775808", "outside the signed 64-bit range");
    assertThat(sorted("union", words, large, "--bad-records", "skip")).isEqualTo("1 2 5");
  }

  @Test
  void aRoaringOutputTakesOnlyWhatItCanHold() throws IOException {
    Path out = RoaringOracle.write(dir.resolve("out.roaring"), 3);

    for (String value : List.of("-1", "4294967296")) {
      Path input = lines(value + ".txt", "1 " + value);
      assertThat(Cli.fails(2, "union", "--integers", input, "-o", out, "--overwrite"))
          .contains("the value " + value + " does not fit", ".roaring64");
    }
    assertThat(Cli.fails(2, "union", lines("a.txt", "1"), "-o", out, "--overwrite"))
        .contains("Add --integers");
    assertThat(RoaringOracle.read(out)).containsExactly(3);
  }

  @Test
  void aRoaringResultGoesToAFolderOrToStdout() throws IOException {
    Path a = lines("a.txt", "70000 3 4");
    Path folder = dir.resolve("out");

    Cli.ok("union", "--integers", a, "--output-format", "roaring", "-o", folder);
    Cli piped =
        Cli.ok("intersect", "--approx", "--integers", a, folder, "--output-format", "roaring64");

    assertThat(RoaringOracle.read(folder.resolve("part-00000.roaring")))
        .containsExactly(3, 4, 70000);
    assertThat(RoaringOracle.read(Cli.file(dir, "piped.roaring64", piped.outBytes())))
        .containsExactly(3, 4, 70000);
    assertThat(Cli.ok("bitmap", "query", folder, "--value", 4).lines()).containsExactly("4");
  }

  @Test
  void aSetInAFolderHasTheLayoutOfItsFilesName() throws IOException {
    Path folder = Files.createDirectory(dir.resolve("wide"));
    RoaringOracle.write(folder.resolve("part-00000.roaring64"), -4, 9);

    assertThat(Cli.ok("bitmap", "info", folder).lines()).contains("minimum  -4");
    assertThat(Cli.ok("bitmap", "query", folder + "/*", "--value", 9).lines()).containsExactly("9");
    assertThat(sorted("bitmap", "query", folder, lines("a.txt", "-4 5"))).isEqualTo("-4");
  }

  @Test
  void savedSetsAreCombinedAsBits() throws IOException {
    Path evens = RoaringOracle.write(dir.resolve("evens.roaring"), multiples(2));
    Path thirds = RoaringOracle.write(dir.resolve("thirds.roaring64"), multiples(3));
    Path out = dir.resolve("both.roaring");
    Path report = dir.resolve("report.json");

    Cli.ok("intersect", evens, thirds, "-o", out, "--report", report, "--split-size", "2m");

    assertThat(RoaringOracle.read(out)).isEqualTo(multiples(6));
    assertThat(Cli.json(report).findValuesAsText("rows")).containsExactly("600000", "400000");
    // Each input and the result are 19 containers of 8 KiB. As offsets they would take twice that.
    assertThat(Cli.json(report).get("shuffleBytes").asLong()).isLessThan(3 * 20 * 8192);
    assertThat(
            Cli.ok("subtract", evens, thirds, "--count", "--bucket-memory", "1m", "--buckets", 1)
                .out())
        .isEqualTo("400000\n");
  }

  @Test
  void aSetIsBuiltDescribedAndQueried() throws IOException {
    Path set = dir.resolve("members");
    Path asked = lines("asked.txt", "8 5 -5 5 4294967295");

    Cli.ok("bitmap", "build", lines("a.txt", "4294967295 5 5 6"), "-o", set);

    assertThat(RoaringOracle.read(set)).containsExactly(5, 6, 4294967295L);
    assertThat(Cli.ok("bitmap", "info", set).lines())
        .startsWith("format   roaring", "count    3", "minimum  5", "maximum  4294967295");
    assertThat(sorted("bitmap", "query", set, asked)).isEqualTo("5 4294967295");
    assertThat(sorted("bitmap", "query", set, asked, "--absent")).isEqualTo("-5 8");
    assertThat(
            Cli.ok(
                    "bitmap", "query", set, "--value", "+06", "--value", -1, "--value", 5,
                    "--value", 6)
                .lines())
        .containsExactly("6", "5");
    assertThat(
            Cli.ok("bitmap", "query", set.toUri(), "--value", -1, "--value", 5, "--absent").lines())
        .containsExactly("-1");
    assertThat(Cli.fails(2, "bitmap", "build", asked, "-o", set)).contains("--overwrite");
  }

  @Test
  void anEmptySetHasNoMinimum() throws IOException {
    Path empty = Cli.file(dir, "empty.txt", "");
    for (String format : List.of("roaring", "roaring64")) {
      Path set = dir.resolve("none." + format);
      Cli.ok("bitmap", "build", empty, "-o", set);

      assertThat(RoaringOracle.read(set)).isEmpty();
      assertThat(Cli.ok("bitmap", "info", set, "--json").out())
          .isEqualToIgnoringWhitespace("{\"format\":\"" + format + "\",\"count\":0,\"bytes\":8}");
      assertThat(sorted("bitmap", "query", set, lines("a.txt", "1"), "--absent")).isEqualTo("1");
    }
  }

  @Test
  void mistakesAreRefusedByName() throws IOException {
    Path set = RoaringOracle.write(dir.resolve("set.roaring"), multiples(2));
    Path cut = Cli.file(dir, "cut.roaring", Arrays.copyOf(Files.readAllBytes(set), 9000));
    Path odd = Cli.file(dir, "odd.u32le", new byte[7]);

    assertThat(Cli.fails(2, "union", cut)).contains(cut.toString(), "cut short");
    assertThat(Cli.fails(2, "bitmap", "info", cut)).contains(cut.toString(), "cut short");
    assertThat(Cli.fails(2, "union", odd)).contains(odd + " holds 7 bytes");
    assertThat(Cli.fails(2, "bitmap", "info", dir.resolve("absent"))).contains("No file matches");
    assertThat(Cli.fails(2, "bitmap", "query", set)).contains("INPUT", "--value");
    assertThat(Cli.fails(2, "bitmap", "query", set, "--value", "1.5")).contains("1.5");
    assertThat(Cli.fails(2, "bitmap", "query", set, "--value", 1, "-o", cut))
        .contains("--output does not go");
    assertThat(Cli.fails(2, "bitmap", "build", set, "-o", dir.resolve("x.csv")))
        .contains("End it in .roaring");
    assertThat(Cli.fails(2, "bitmap", "build", set, "-o", set, "--overwrite"))
        .contains(set.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "bitmapwithoutruns.bin, roaring, 200100",
    "bitmapwithruns.bin, roaring, 200100",
    "bitmap64.bin, roaring64, 1032769",
    "portable_bitmap64.bin, roaring64, 188424"
  })
  void theSpecificationsFilesSurviveARebuild(String name, String format, int count)
      throws IOException {
    Path given = SharedData.file("roaring/" + name);
    Path named = Files.copy(given, dir.resolve("given." + format));
    Path rebuilt = dir.resolve("rebuilt." + format);

    Cli.ok("bitmap", "build", named, "-o", rebuilt);

    assertThat(RoaringOracle.read(rebuilt)).hasSize(count).isEqualTo(RoaringOracle.read(named));
    assertThat(Cli.ok("bitmap", "info", given, "--set-format", format, "--json").out())
        .contains("\"count\" : " + count + ",");
  }

  private static String sorted(Object... arguments) {
    Object[] all =
        Stream.concat(Arrays.stream(arguments), Stream.of("--integers", "--sort")).toArray();
    return String.join(" ", Cli.ok(all).lines());
  }

  private Path lines(String name, String words) {
    return Cli.file(dir, name, words.replace(' ', '\n') + "\n");
  }

  private static long[] values(String words) {
    return Arrays.stream(words.split(" ", -1)).mapToLong(Long::parseLong).toArray();
  }

  private static long[] multiples(int step) {
    return LongStream.range(0, 1_200_000 / step).map(i -> i * step).toArray();
  }
}
