package io.overlap.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.job.compare.Comparer;
import io.overlap.model.Comparison;
import io.overlap.model.Comparison.Pair;
import io.overlap.model.Comparison.Region;
import io.overlap.model.Comparison.SetFigures;
import io.overlap.model.Report;
import io.overlap.model.Report.InputFigures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Comparisons of sizes that no test could read, from region counts keyed by their input bits. */
final class Comparisons {
  private Comparisons() {}

  static Comparison of(
      List<String> names, Map<Integer, Long> counts, @Nullable List<String> samples) {
    List<SetFigures> sets = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      long keys = keysInAllOf(1 << i, counts);
      sets.add(new SetFigures(names.get(i), keys, keys / 4));
    }
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      for (int j = i + 1; j < names.size(); j++) {
        pairs.add(
            Comparer.pair(sets.get(i), sets.get(j), keysInAllOf((1 << i) | (1 << j), counts)));
      }
    }
    List<Region> regions =
        counts.keySet().stream()
            .sorted()
            .map(bits -> new Region(namesOf(bits, names), counts.get(bits), samples))
            .sorted(Comparator.comparingLong(Region::count).reversed())
            .toList();
    return new Comparison(sets, regions, pairs);
  }

  static List<InputFigures> inputs(Comparison comparison) {
    return report(comparison).inputs();
  }

  static String page(Comparison comparison) throws IOException {
    return ComparisonPage.of(report(comparison));
  }

  private static Report report(Comparison comparison) {
    List<Map<String, Object>> inputs =
        comparison.sets().stream()
            .map(
                set ->
                    Map.<String, Object>of(
                        "name", set.name(), "rows", set.distinctKeys() + set.duplicates()))
            .toList();
    return new ObjectMapper()
        .convertValue(
            Map.of(
                "method",
                "buckets",
                "inputs",
                inputs,
                "warnings",
                List.of(),
                "notes",
                List.of(),
                "sets",
                comparison.sets(),
                "regions",
                comparison.regions(),
                "pairs",
                comparison.pairs()),
            Report.class);
  }

  private static long keysInAllOf(int bits, Map<Integer, Long> counts) {
    return counts.keySet().stream().filter(r -> (r & bits) == bits).mapToLong(counts::get).sum();
  }

  private static List<String> namesOf(int bits, List<String> names) {
    return IntStream.range(0, names.size())
        .filter(i -> ((bits >> i) & 1) == 1)
        .mapToObj(names::get)
        .toList();
  }
}
