package io.overlap.cli;

import static io.overlap.testing.KeyLists.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.job.lifecycle.HadoopFilter;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.spark.LazySession;
import io.overlap.store.BloomFilter;
import io.overlap.store.BloomFilterFile;
import io.overlap.store.format.FilterFiles;
import io.overlap.testing.Cli;
import io.overlap.testing.KeyLists;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adding, removing and combining. */
class BloomChangeTest {
  @TempDir Path folder;

  private Path keys(int from, int toExclusive) {
    return KeyLists.file(folder, from, toExclusive);
  }

  private Path saved(String name, FilterOptions options, List<String> members) throws IOException {
    BloomFilter filter = BloomFilter.create(options);
    members.forEach(filter::add);
    filter.save(folder.resolve(name));
    return folder.resolve(name);
  }

  private static FilterOptions layout(FilterKind kind, int shards) {
    return FilterOptions.defaults().withKind(kind).withShards(shards).withExpectedKeys(4000);
  }

  private static void assertSameCells(Path actual, Path expected) throws IOException {
    boolean sharded = Files.isDirectory(expected);
    for (int shard = 0; shard < BloomFilterFile.open(expected).info().shards(); shard++) {
      String part = sharded ? FilterFiles.shardPart(shard) : FilterFiles.WHOLE;
      assertThat(actual.resolve(part)).hasSameBinaryContentAs(expected.resolve(part));
    }
  }

  @ParameterizedTest
  @CsvSource({"BLOCKED, 1", "CLASSIC, 1", "COUNTING, 1", "CLASSIC, 64"})
  void addAndUnionGiveTheFilterOfAllKeys(FilterKind kind, int shards) throws IOException {
    Path first = saved("first", layout(kind, shards), range(0, 2000));
    Path second = saved("second", layout(kind, shards), range(2000, 3000));
    Path all = saved("all", layout(kind, shards), range(0, 3000));
    Path united = folder.resolve("united");
    Path common = folder.resolve("common");

    Cli.ok("bloom", "union", first, second, "-o", united);
    Cli.ok("bloom", "intersect", all, second, "-o", common);
    Cli.ok("bloom", "add", first, keys(2000, 3000), "--in-place");

    assertSameCells(united, all);
    assertSameCells(common, second);
    assertSameCells(first, all);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 64})
  void aVerifiedRemovalSkipsWhatWasNeverAdded(int shards) throws IOException {
    FilterOptions loose = layout(FilterKind.COUNTING, shards).withFpp(0.3);
    Path filter = saved("filter", loose, range(0, 4000));
    Path report = folder.resolve("report.json");
    assertThat(range(4000, 5000)).anyMatch(BloomFilter.load(filter)::mightContain);

    Cli ran =
        Cli.ok(
            List.of("bloom", "remove", filter, keys(3000, 5000), "--in-place"),
            List.of("--verify", keys(0, 4000), "--report", report));

    assertSameCells(filter, saved("rest", loose, range(0, 3000)));
    assertThat(ran.err())
        .contains("Removed 1,000 keys, and skipped 1,000 non-members.")
        .doesNotContain("Warning");
    assertThat(Cli.json(report).at("/bloom/skippedKeys").asLong()).isEqualTo(1000);
  }

  @Test
  void unverifiedRemovalsWarnAndAreRemembered() throws IOException {
    FilterOptions counting = layout(FilterKind.COUNTING, 1);
    Path all = saved("all", counting, range(0, 3000));
    Path some = saved("some", counting, range(2000, 3000));
    Path removed = folder.resolve("removed");
    Path subtracted = folder.resolve("subtracted");
    Path united = folder.resolve("united");

    assertThat(
            Cli.ok("bloom", "remove", all, keys(2000, 3000), "--unverified", "-o", removed).err())
        .contains("Warning", "unverified");
    assertThat(Cli.ok("bloom", "subtract", all, some, "--unverified", "-o", subtracted).err())
        .contains("Warning", "unverified");
    Cli.ok("bloom", "union", some, removed, "-o", united);

    assertSameCells(subtracted, removed);
    assertThat(range(0, 2000)).allMatch(BloomFilter.load(removed)::mightContain);
    assertThat(Cli.ok("bloom", "info", united).out()).contains("unverified removals  yes");
    assertThat(Cli.ok("bloom", "info", all, "--json").out())
        .contains("\"unverifiedRemovals\" : false");
  }

  @Test
  void aSaturatedCounterKeepsItsMembersAndIsReported() throws IOException {
    List<String> added =
        Stream.concat(Stream.generate(() -> "x").limit(15), Stream.of("y")).toList();
    Path filter = saved("filter", layout(FilterKind.COUNTING, 1).withBits(1).withHashes(1), added);
    Path x = Cli.file(folder, "x.txt", "x");
    byte[] before = Files.readAllBytes(filter);

    Cli.ok("bloom", "add", filter, x, "--in-place");
    Cli removal = Cli.ok("bloom", "remove", filter, x, "--verify", x, "--in-place");

    assertThat(removal.err()).contains("1 saturated counter");
    assertThat(filter).hasBinaryContent(before);
  }

  @Test
  void anOverfillIsRefusedUnlessItIsAllowed() throws IOException {
    Path filter = saved("filter", layout(FilterKind.BLOCKED, 1), range(0, 4000));
    byte[] before = Files.readAllBytes(filter);
    List<Object> add = List.of("bloom", "add", filter, keys(4000, 8000), "--in-place");

    assertThat(Cli.fails(2, add)).contains("1% was promised", "--allow-overfill");
    assertThat(filter).hasBinaryContent(before);
    assertThat(Cli.ok(add, "--allow-overfill").err()).contains("Warning: The filter is overfilled");
    assertThat(range(0, 8000)).allMatch(BloomFilter.load(filter)::mightContain);
  }

  @Test
  void filtersThatDoNotFitAreRefusedByName() throws IOException {
    FilterOptions plain = layout(FilterKind.BLOCKED, 1);
    Path filter = saved("filter", plain, range(0, 10));
    Path seeded = saved("seeded", plain.withSeed(7), range(0, 10));
    Path lowered = folder.resolve("lowered");
    BloomFilter.create(plain, KeyForm.text(Normalization.LOWER)).save(lowered);
    List<Object> output = List.of("-o", folder.resolve("new"));

    assertThat(Cli.fails(2, "bloom", "union", filter, seeded, output)).contains("seed (0 and 7)");
    assertThat(Cli.fails(2, "bloom", "intersect", filter, lowered, output))
        .contains("--normalize none and lower");
    assertThat(Cli.fails(2, "bloom", "subtract", filter, filter, "--unverified", output))
        .contains("--kind counting");
    assertThat(Cli.fails(2, "bloom", "remove", filter, keys(0, 1), "--unverified", output))
        .contains("--kind counting");
    assertThat(Cli.fails(2, "bloom", "add", filter, keys(0, 1))).contains("-o NEW or --in-place");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aFilterThatWasReplacedMeanwhileIsNoticed() throws IOException {
    Path filter = saved("filter", layout(FilterKind.BLOCKED, 1), range(0, 10));
    var opened =
        HadoopFilter.open(LazySession.of(TestSpark.session()).driverStorage(), filter.toString());
    opened.checkUnchanged();

    saved("filter", layout(FilterKind.BLOCKED, 1), range(0, 11));

    assertThatThrownBy(opened::checkUnchanged).hasMessageContaining("changed by something else");
  }
}
