package io.overlap.job.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.RegionTally;
import io.overlap.model.Comparison;
import io.overlap.model.Comparison.Pair;
import io.overlap.model.Comparison.Region;
import io.overlap.model.Comparison.SetFigures;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out how a job's inputs relate from the sizes of their regions. */
public record Comparer(Job job, InputNames names, RegionTally tally) {
  Comparison comparison() {
    List<SetFigures> sets = IntStream.range(0, job.scans().size()).mapToObj(this::set).toList();
    List<Pair> pairs = new ArrayList<>();
    for (int left = 0; left < sets.size(); left++) {
      for (int right = left + 1; right < sets.size(); right++) {
        long shared = tally.countInAllOf((1 << left) | (1 << right));
        pairs.add(pair(sets.get(left), sets.get(right), shared));
      }
    }
    List<Region> regions =
        tally.states().stream()
            .sorted(
                Comparator.comparingLong(tally::count)
                    .reversed()
                    .thenComparing(Integer::compareUnsigned))
            .map(this::region)
            .toList();
    return new Comparison(sets, regions, List.copyOf(pairs));
  }

  private SetFigures set(int input) {
    long keyedRows = InputFindings.keyedRows(job.scans().get(input));
    long distinct = tally.countInAllOf(1 << input);
    return new SetFigures(names.of(input), distinct, keyedRows - distinct);
  }

  private Region region(int state) {
    List<String> samples = tally.samples(state).stream().map(this::text).sorted().toList();
    return new Region(
        names.ofRegion(state), tally.count(state), samples.isEmpty() ? null : samples);
  }

  private String text(byte[] sample) {
    String text = new String(sample, UTF_8);
    if (job.key().size() > 1) {
      text = text.replace(Character.toString(KeyParts.SEPARATOR), ", ");
    }
    return sample.length < RegionTally.MAX_SAMPLE_BYTES ? text : text + "...";
  }

  /** The pair of two sets that have {@code shared} keys in common. */
  public static Pair pair(SetFigures left, SetFigures right, long shared) {
    return new Pair(
        left.name(),
        right.name(),
        shared,
        share(shared, left.distinctKeys() + right.distinctKeys() - shared),
        share(shared, left.distinctKeys()),
        share(shared, right.distinctKeys()));
  }

  private static @Nullable Double share(long part, long whole) {
    return whole == 0 ? null : (double) part / whole;
  }
}
