package io.overlap.cli;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static java.util.stream.Collectors.joining;
import static java.util.stream.LongStream.range;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.model.FilterInfo;
import io.overlap.store.BloomFilter;
import io.overlap.store.IntegerSet;
import io.overlap.testing.Cli;
import io.overlap.testing.RoaringOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises that docs/compatibility.md makes for commands and for what they write. */
class CompatibilityTest {
  private static final Path GOLDEN = Path.of("src/test/resources");

  @TempDir Path folder;

  @Test
  void everyPromisedFlagIsInItsCommandsHelp() throws IOException {
    assertThat(Files.readAllLines(GOLDEN.resolve("promises/flags.txt")))
        .isNotEmpty()
        .allSatisfy(
            line -> {
              String[] commandAndFlags = line.split(": ", 2);
              String help = ok(words(commandAndFlags[0]), "--help").out();
              assertThat(help.split("[^\\w-]+", -1)).containsAll(words(commandAndFlags[1]));
            });
  }

  @ParameterizedTest
  @CsvSource({
    "intersect, intersect",
    "approximate, intersect --approx",
    "compare, compare --samples 1"
  })
  void aReportKeepsItsFieldsAndTheirTypes(String name, String command) throws IOException {
    Path out = folder.resolve("out");
    ok(words(command), "data-gen/samples/a.txt", "data-gen/samples/b.txt", "-o", out);
    JsonNode golden = Cli.json(GOLDEN.resolve("promises/" + name + "-report.json"));
    JsonNode written = Cli.json(out.resolve("_report.json"));
    assertThat(fields("", written)).containsAll(fields("", golden));
    assertThat(List.of("status", "operation", "method", "exact"))
        .allSatisfy(field -> assertThat(written.get(field)).isEqualTo(golden.get(field)));
  }

  /**
   * The golden files were written by the RoaringBitmap library, and hold each kind of container.
   */
  @ParameterizedTest
  @ValueSource(strings = {"set.roaring", "set.roaring64"})
  void writesAndReadsTheGoldenBitmaps(String name) throws IOException {
    LongStream far =
        name.endsWith("64") ? LongStream.of(Long.MIN_VALUE, -1, 1L << 40) : LongStream.empty();
    long[] values =
        Stream.of(
                LongStream.of(0, 7, 1000, 4_294_967_295L),
                range(0, 5000).map(i -> 65_536 + 3 * i),
                range(200_000, 300_000),
                far)
            .flatMapToLong(part -> part)
            .sorted()
            .toArray();
    Path golden = GOLDEN.resolve("bitmaps").resolve(name);
    assertThat(RoaringOracle.read(golden)).isEqualTo(values);
    assertThat(IntegerSet.load(golden).values().toArray()).isEqualTo(values);

    var set = new IntegerSet();
    Arrays.stream(values).forEach(set::add);
    set.save(folder.resolve(name));
    assertThat(folder.resolve(name)).hasSameBinaryContentAs(golden);

    Path built = folder.resolve("built-" + name);
    ok(
        "bitmap",
        "build",
        file(folder, "values.txt", lines(Arrays.stream(values), "")),
        "-o",
        built);
    assertThat(built).hasSameBinaryContentAs(golden);
    assertThat(ok("union", golden, "--sort").out()).isEqualTo(lines(Arrays.stream(values), ""));
  }

  @Test
  void writesAndReadsTheGoldenFilterWithNamedColumnsAndExceptions() throws IOException {
    Path members = file(folder, "members.csv", "id,town\n" + lines(range(0, 20), ",Köln"));
    Path others = file(folder, "others.csv", "id,town\n" + lines(range(20, 60), ",Köln"));
    Path built = folder.resolve("built.bloom");
    ok("bloom", "build", members, "--exclude", others, "--bits=64", "--hashes=2", "-o", built);

    Path golden = GOLDEN.resolve("filters/columns-exceptions.bloom");
    assertThat(built).hasSameBinaryContentAs(golden);
    BloomFilter filter = BloomFilter.load(golden);
    assertThat(filter.info().keyColumns()).containsExactly("id", "town");
    assertThat(filter.info().exceptions()).isPositive();
    for (int id = 0; id < 60; id++) {
      assertThat(filter.mightContain(List.of(Integer.toString(id), "Köln"))).isEqualTo(id < 20);
    }
  }

  @Test
  void writesAndReadsTheGoldenFilterOfIntegersWithRemovals() throws IOException {
    Path built = folder.resolve("built.bloom");
    Path members = file(folder, "members.txt", "007\n-3\n12\n");
    ok(words("bloom build --integers --kind=counting --expected-keys=20"), members, "-o", built);
    ok("bloom", "remove", built, file(folder, "gone.txt", "12\n"), "--unverified", "--in-place");

    Path golden = GOLDEN.resolve("filters/integers-removals.bloom");
    assertThat(built).hasSameBinaryContentAs(golden);
    BloomFilter filter = BloomFilter.load(golden);
    assertThat(filter.info())
        .returns("integer", FilterInfo::keyType)
        .returns(true, FilterInfo::unverifiedRemovals);
    assertThat(Stream.of("+7", "-3", "12").filter(filter::mightContain))
        .containsExactly("+7", "-3");
  }

  /** The path and JSON type of every value. */
  private static Set<String> fields(String path, JsonNode node) {
    Set<String> fields = new TreeSet<>(Set.of(path + ": " + node.getNodeType()));
    if (node.isArray()) {
      node.forEach(element -> fields.addAll(fields(path + "[]", element)));
    }
    node.fieldNames()
        .forEachRemaining(name -> fields.addAll(fields(path + "." + name, node.get(name))));
    return fields;
  }

  private static String lines(LongStream values, String suffix) {
    return values.mapToObj(value -> value + suffix + "\n").collect(joining());
  }

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }
}
