package io.overlap.cli.commands;

import static io.overlap.testing.KeyLists.range;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.FilterInfo;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.store.BloomFilter;
import io.overlap.store.BloomFilterFile;
import io.overlap.testing.Cli;
import io.overlap.testing.KeyLists;
import io.overlap.testing.NoBroadcast;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Planning, building and querying. */
class BloomCommandTest {
  @TempDir Path folder;

  private Path build(Path input, Object... options) {
    Path filter = folder.resolve("filter.bloom");
    Cli.ok("bloom", "build", input, "-o", filter, "--overwrite", List.of(options));
    return filter;
  }

  private static List<String> query(Path filter, Object... arguments) {
    return Cli.ok("bloom", "query", filter, List.of(arguments)).lines();
  }

  private static FilterInfo info(Path filter) throws IOException {
    return BloomFilterFile.open(filter).info();
  }

  @Test
  void planGivesSizeHashesAndRate() {
    assertThat(Cli.ok("bloom", "plan", "--expected-keys=1e6", "--bits=8_000_000").out())
        .isEqualTo(
            """
            kind                 classic
            expected keys        1,000,000
            bits                 8,000,000
            hashes               6
            size                 976.6 KiB
            expected rate        2.16%
            """);
    Cli huge = Cli.ok("bloom", "plan", "--expected-keys=1e12", "--fpp=1e-6", "--json");
    assertThat(huge.out()).contains("\"hashes\" : 20");
    assertThat(huge.err()).contains("3.3 TiB", "--max-filter-size");
    assertThat(Cli.fails(2, "bloom", "plan")).contains("--expected-keys");
  }

  @ParameterizedTest
  @CsvSource({"blocked, 1", "classic, 1", "counting, 1", "blocked, 64", "counting, 3"})
  void aJobAndTheLibraryAgreeOnEveryKey(String kind, int shards) throws IOException {
    Path filter =
        build(KeyLists.file(folder, 0, 5000), "--kind", kind, "--shards", shards, "--seed", 7);
    Path probes = KeyLists.file(folder, 0, 15_000);
    BloomFilter loaded = BloomFilter.load(filter);
    Map<Boolean, List<String>> expected =
        range(0, 15_000).stream().sorted().collect(Collectors.partitioningBy(loaded::mightContain));

    assertThat(Files.isDirectory(filter)).isEqualTo(shards > 1);
    assertThat(range(0, 5000)).allMatch(loaded::mightContain);
    assertThat(loaded.info().expectedFpp()).isLessThan(0.0105);
    assertThat(query(filter, probes, "--sort")).isEqualTo(expected.get(true));
    assertThat(query(filter, probes, "--sort", "--absent")).isEqualTo(expected.get(false));
  }

  @Test
  void aFilterTooLargeToBroadcastIsProbedInShards() {
    Path members = KeyLists.file(folder, 0, 2000);
    Path probes = KeyLists.file(folder, 1000, 4000);
    NoBroadcast.during(
        () -> {
          Path filter = build(members, "--expected-keys=1e6");
          assertThat(filter.resolve("part-00001.pages")).exists();
          assertThat(query(filter, probes, "--sort")).isEqualTo(range(1000, 2000));
          assertThat(query(filter, probes, "--sort", "--absent", "--verify", members))
              .isEqualTo(range(2000, 4000));
        });
  }

  @Test
  void verifyingMakesTheAnswerExact() {
    Path members = KeyLists.file(folder, 1000, 2000);
    Path probes = KeyLists.file(folder, 1500, 3000);
    Path filter = build(members, "--fpp=0.3");

    assertThat(query(filter, probes).size()).isGreaterThan(600);
    Cli present = Cli.ok("bloom", "query", filter, probes, "--verify", members, "--sort");
    assertThat(present.lines()).isEqualTo(range(1500, 2000));
    assertThat(present.err()).contains("(bloom, exact)");
    assertThat(query(filter, probes, "--verify", members, "--absent", "--sort"))
        .isEqualTo(range(2000, 3000));
    assertThat(Cli.fails(2, "bloom", "query", filter, probes, "--verify", probes, "--count"))
        .contains("The filter lacks about");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void anExceptionIsNeverAMember(int shards) throws IOException {
    Path known = KeyLists.file(folder, 1900, 3000);
    Path filter =
        build(
            KeyLists.file(folder, 1000, 2000), "--fpp=0.3", "--shards", shards, "--exclude", known);
    assertThat(info(filter).exceptions()).isBetween(200L, 400L);
    assertThat(query(filter, known, "--sort")).isEqualTo(range(1900, 2000));

    Path more = KeyLists.file(folder, 2000, 2100);
    Path other = folder.resolve("other");
    Path united = folder.resolve("united");
    Cli.ok("bloom", "build", more, "--like", filter, "-o", other);
    Cli.ok("bloom", "union", filter, other, "-o", united);
    Cli.ok("bloom", "add", filter, more, "--in-place");

    assertThat(range(1000, 2100))
        .allMatch(BloomFilter.load(united)::mightContain)
        .allMatch(BloomFilter.load(filter)::mightContain);
  }

  @Test
  void farMoreKeysThanExpectedGetALargerFilterOrARefusal() throws IOException {
    Path members = KeyLists.file(folder, 0, 20_000);
    Path filter = folder.resolve("filter");
    List<Object> command = List.of("bloom", "build", members, "-o", filter, "--expected-keys=100");

    assertThat(Cli.fails(2, command, "--bits=1000")).contains("--allow-overfill");
    assertThat(filter).doesNotExist();
    assertThat(Cli.ok(command).err()).contains("more than --expected-keys 100");
    assertThat(info(filter).expectedFpp()).isBetween(0.007, 0.0105);
  }

  @Test
  void anEmptyInputGivesAValidEmptyFilter() throws IOException {
    Path filter = build(Cli.file(folder, "empty.txt", "\n"));

    assertThat(info(filter).estimatedKeys()).isZero();
    assertThat(query(filter, KeyLists.file(folder, 0, 3), "--absent", "--count"))
        .containsExactly("3");
  }

  @Test
  void valuesAreAnsweredFromTheFile() throws IOException {
    Path filter = folder.resolve("people");
    var people =
        BloomFilter.create(
            FilterOptions.defaults().withExpectedKeys(100),
            new KeyForm(2, false, List.of(Normalization.LOWER)));
    people.add(List.of("Lee, Ann", "Oslo"));
    people.save(filter);
    List<String> values = List.of("--value=\"LEE, ANN\",oslo", "--value=lee,oslo", "--value=,");

    assertThat(query(filter, values.toArray())).containsExactly("\"LEE, ANN\",oslo");
    assertThat(Cli.ok("bloom", "query", filter.toUri(), values, "--absent").lines())
        .containsExactly("lee,oslo");
    assertThat(Cli.fails(2, "bloom", "query", filter, "--value=a")).contains("2 column");
    assertThat(Cli.fails(2, "bloom", "query", filter, values, "-o", "x")).contains("--output");
    assertThat(Cli.fails(2, "bloom", "query", filter)).contains("INPUT", "--value");
    assertThat(Cli.fails(2, "bloom", "query", filter, KeyLists.file(folder, 0, 1)))
        .contains("has 2 columns", "--key");
  }

  @Test
  void aDamagedFilterIsRefusedAndReplacesAnEarlierReport() throws IOException {
    Path members = KeyLists.file(folder, 0, 100);
    Path report = folder.resolve("report.json");
    byte[] bytes = Files.readAllBytes(build(members, "--report", report));
    Path cut = Cli.file(folder, "cut", Arrays.copyOf(bytes, bytes.length - 1));
    bytes[bytes.length - 9] ^= 1;
    Path changed = Cli.file(folder, "changed", bytes);

    assertThat(Cli.fails(2, "bloom", "query", cut, members, "--report", report))
        .contains(cut + " is damaged", "cut short");
    assertThat(Cli.json(report).get("status").asText()).isEqualTo("failed");
    assertThat(Cli.fails(2, "bloom", "info", changed, "--check")).contains("checksum");
    assertThat(Cli.fails(2, "bloom", "add", changed, members, "--in-place")).contains("checksum");
    assertThat(Cli.fails(2, "bloom", "info", members)).contains("not a Bloom filter");
  }

  @Test
  void guardsAndClashesPublishNothing() {
    Path members = KeyLists.file(folder, 0, 100);
    Path other = folder.resolve("other");
    Path filter = build(members);

    Cli.fails(3, "bloom", "build", members, "-o", other, "--min-result", 200);
    Cli.fails(3, "bloom", "query", filter, members, "-o", other, "--max-result", "10%");
    assertThat(other).doesNotExist();
    assertThat(Cli.fails(2, "bloom", "build", members, "-o", filter)).contains("--overwrite");
    assertThat(Cli.fails(2, "bloom", "query", filter, members, "-o", filter, "--overwrite"))
        .contains("is the input");
    assertThat(Cli.fails(2, "bloom", "build", members, "-o", other, "--like", filter, "--fpp=0.1"))
        .contains("--like");
  }
}
