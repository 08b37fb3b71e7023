package io.overlap.engine.bloom;

import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.roundtrip.Fingerprints;
import io.overlap.engine.roundtrip.HashedSide;
import io.overlap.engine.roundtrip.RoundTrip;
import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.spark.Capacity;
import io.overlap.spark.Run;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.store.format.FilterTerms;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of one hash function, for members too many to broadcast. Each probe compares the
 * {@link Fingerprints} of the members with those of the probing keys, so the filter's bits exist
 * only range by range inside tasks, and a key costs a shuffle of under 4 bytes.
 */
final class FingerprintFilter implements DistributedFilter {
  // The bits that tasks must clear and count grow as the rate falls.
  private static final double LEAST_RATE = 0.002;

  private final Run run;
  private final Approximation terms;
  private final Side members;
  private long keys;
  private @Nullable FilterInfo info;

  /** For {@code members} of about so many distinct {@code keys}. */
  FingerprintFilter(Run run, Approximation terms, Side members, long keys) {
    this.run = run;
    this.terms = terms;
    this.members = members;
    this.keys = keys;
  }

  /** Whether {@code options} ask only for a rate, and one that such a filter can have. */
  static boolean suits(Capacity capacity, FilterOptions options, long keys) {
    double rate = FilterSizing.rateOf(options);
    return !FilterSizing.isFixed(options)
        && options.kind() == null
        && options.hashes() == null
        && options.shards() == null
        && FilterSizing.shape(options, keys).bytes() <= options.maxBytes()
        && rate >= LEAST_RATE
        && keys / rate <= Fingerprints.mostValues(capacity, Selection.Kind.SUBTRACT);
  }

  /** The stage that probing with {@code side} takes. */
  Stage stage(Side side) {
    List<HashedSide> both = List.of(KeySample.hashed(run, members), KeySample.hashed(run, side));
    return fingerprints(both).stage(both);
  }

  /** The filter's figures, which are known only once it has been probed. */
  FilterInfo info() {
    return Objects.requireNonNull(info);
  }

  @Override
  public Side select(Side side, long bytes, Keep keep, @Nullable KeyTally tally) {
    List<HashedSide> both =
        List.of(
            HashedSide.of(run, members, KeySample.rowsOf(run, members)),
            HashedSide.inOrder(run, side, KeySample.rowsOf(run, side)));
    while (true) {
      Fingerprints fingerprints = fingerprints(both);
      PartitionAccumulator<Long> marked = run.newAccumulator();
      RoundTrip trip = fingerprints.compare(run, both, marked);
      long used = marked.value().stream().mapToLong(Long::longValue).sum();
      long cells = fingerprints.values();
      var shape = new FilterShape(FilterKind.CLASSIC, cells, 1, terms.options().seed(), 1);
      info =
          new FilterTerms(shape, terms.keyForm(), FilterSizing.rateOf(terms.options()))
              .describe(new FilterFill(used, 0, (double) used / cells), 0);
      if (Approximation.keepsItsPromise(info)) {
        return keep.of(trip, 1, tally);
      }
      keys = Approximation.moreKeys(keys, info.estimatedKeys());
    }
  }

  @Override
  public Optional<Side> selectInPlace(Side side) {
    return side.isInOrder()
        ? Optional.of(select(side.inOwnPartitions(), side.estimatedBytes(), Keep.POSSIBLE, null))
        : Optional.empty();
  }

  private Fingerprints fingerprints(List<HashedSide> both) {
    return Fingerprints.of(
        run.capacity(),
        run.scratch().roomBytes(),
        Selection.Kind.SUBTRACT,
        both,
        keys / FilterSizing.rateOf(terms.options()),
        terms.options().seed());
  }
}
