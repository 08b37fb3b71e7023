package io.overlap.api;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.CompareOptions;
import io.overlap.model.Comparison;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.testing.Cli;
import io.overlap.testing.SharedData;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompareOperationTest {
  private static final int ROWS = 4000;

  private final Overlap overlap = Overlap.on(TestSpark.session());

  @TempDir Path folder;

  @Test
  void findsTheRegionsOfRealQueries() {
    Report report =
        overlap
            .compare(
                Input.of(SharedData.file("queries/early.txt").toString()),
                Input.of(SharedData.file("queries/late.txt").toString()),
                Input.of(SharedData.file("queries/by-state.tsv").toString()).withKey("Query"))
            .with(CompareOptions.defaults().withNames(List.of("E", "L", "S")))
            .run();

    assertThat(counts(report.comparison()))
        .isEqualTo(
            Map.of("E", 680L, "L", 2294L, "E+L", 1216L, "E+S", 159L, "L+S", 673L, "E+L+S", 1243L));
    assertThat(report.comparison().sets())
        .map(Comparison.SetFigures::distinctKeys)
        .containsExactly(3298L, 5426L, 2075L);
    assertThat(report.count()).isEqualTo(6265 - 1243);
  }

  @ParameterizedTest
  @CsvSource({
    "1,2,buckets,1",
    "2,3,buckets,40",
    "3,12,buckets,3",
    "4,32,buckets,2",
    "5,2,bitmap,1",
    "6,5,bitmap,7919",
    "7,32,bitmap,1000000007000",
  })
  void matchesTheOracle(long seed, int sides, String method, long spread) {
    Map<String, Set<String>> sets = new LinkedHashMap<>();
    List<Input> inputs = randomInputs(new Random(seed), sides, spread, sets);
    Options options =
        method.equals("bitmap")
            ? Options.defaults().withIntegers()
            : Options.defaults().withBuckets((int) spread).withBucketMemoryBytes(64 << 10);

    Report report =
        overlap.with(options).compare(inputs).with(CompareOptions.defaults().withSamples(2)).run();

    Comparison comparison = report.comparison();
    Map<String, String> regionOfKey = regionOfKey(sets);
    assertThat(report.method()).isEqualTo(method);
    assertThat(counts(comparison))
        .isEqualTo(regionOfKey.values().stream().collect(groupingBy(name -> name, counting())));
    for (Comparison.Region region : comparison.regions()) {
      assertThat(region.samples())
          .hasSize((int) Math.min(2, region.count()))
          .allMatch(key -> label(region).equals(regionOfKey.get(key)));
    }
    checkSetsAndPairs(comparison, sets);
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void writesEachKeyToItsRegion(boolean integers) {
    Map<String, Set<String>> sets = new LinkedHashMap<>();
    List<Input> inputs = randomInputs(new Random(8), 3, 100_003, sets);
    Options options = Options.defaults().withBuckets(20);
    Path out = folder.resolve("out");

    Report report =
        overlap
            .with(integers ? options.withIntegers() : options)
            .compare(inputs)
            .writeTo(Output.to(out.toString()));

    Map<String, String> written = new HashMap<>();
    for (String region : counts(report.comparison()).keySet()) {
      for (String key : Cli.partLines(out.resolve("region=" + region))) {
        assertThat(written.put(key, region)).isNull();
      }
    }
    assertThat(written).isEqualTo(regionOfKey(sets));
  }

  private static void checkSetsAndPairs(Comparison comparison, Map<String, Set<String>> sets) {
    for (Comparison.SetFigures set : comparison.sets()) {
      long inRegions =
          comparison.regions().stream()
              .filter(region -> region.inputs().contains(set.name()))
              .mapToLong(Comparison.Region::count)
              .sum();
      assertThat(sets.get(set.name())).hasSize((int) inRegions).hasSize((int) set.distinctKeys());
      assertThat(set.distinctKeys() + set.duplicates()).isEqualTo(ROWS);
    }
    assertThat(comparison.pairs()).hasSize(sets.size() * (sets.size() - 1) / 2);
    for (Comparison.Pair pair : comparison.pairs()) {
      Set<String> left = sets.getOrDefault(pair.left(), Set.of());
      Set<String> right = sets.getOrDefault(pair.right(), Set.of());
      Set<String> either = new HashSet<>(left);
      either.addAll(right);
      long shared = left.stream().filter(right::contains).count();
      assertThat(pair.shared()).isEqualTo(shared);
      assertThat(pair.jaccard()).isEqualTo((double) shared / either.size());
      assertThat(pair.leftInRight()).isEqualTo((double) shared / left.size());
      assertThat(pair.rightInLeft()).isEqualTo((double) shared / right.size());
    }
  }

  private List<Input> randomInputs(
      Random random, int sides, long spread, Map<String, Set<String>> sets) {
    List<Input> inputs = new ArrayList<>();
    for (int side = 0; side < sides; side++) {
      List<String> keys =
          random
              .longs(ROWS, -random.nextInt(ROWS), 1 + random.nextInt(ROWS))
              .mapToObj(value -> Long.toString(value * spread))
              .toList();
      sets.put("s" + side, new HashSet<>(keys));
      inputs.add(Input.of(Cli.file(folder, "s" + side, String.join("\n", keys)).toString()));
    }
    return inputs;
  }

  private static Map<String, String> regionOfKey(Map<String, Set<String>> sets) {
    Map<String, String> regions = new HashMap<>();
    sets.forEach(
        (name, keys) -> keys.forEach(key -> regions.merge(key, name, (a, b) -> a + "+" + b)));
    return regions;
  }

  private static Map<String, Long> counts(Comparison comparison) {
    return comparison.regions().stream()
        .collect(toMap(CompareOperationTest::label, Comparison.Region::count));
  }

  private static String label(Comparison.Region region) {
    return String.join("+", region.inputs());
  }
}
