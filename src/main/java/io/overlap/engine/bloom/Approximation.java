package io.overlap.engine.bloom;

import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.spark.Run;
import io.overlap.store.format.FilterTerms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Builds the Bloom filters that stand in for all sides but the first. An intersect has a filter for
 * each. A subtract has one for them all, so that their errors do not add up.
 *
 * @param keyForm only describes the keys in the filters' figures
 */
public record Approximation(FilterOptions options, KeyForm keyForm) {
  /** A filter whose measured rate is further than this above the one asked for is built again. */
  private static final double TOLERANCE = 1.05;

  /** Covers the error of an estimate from a sample, a fill or a tally. */
  private static final double HEADROOM = 1.02;

  /**
   * If the filter could be broadcast only with more rows per key than this, the distinct keys are
   * not counted.
   */
  private static final int UNLIKELY_ROWS_PER_KEY = 8;

  private static final String BUILDING = "Build a Bloom filter of other inputs";

  /** A filter with its figures, which are known once it has been probed. */
  public record Built(DistributedFilter filter, double expectedFpp, Supplier<FilterInfo> info) {}

  /** Whether a new filter is close enough to the rate that was asked for. */
  public static boolean keepsItsPromise(FilterInfo filter) {
    return filter.expectedFpp() <= TOLERANCE * filter.promisedFpp();
  }

  /** About how large the filter would be, from a sample and with every row taken for a key. */
  public long estimateBytes(Run run, Side members) {
    long keys = guessKeys(run, members);
    if (goesByFingerprints(run, keys, FilterRoom.of(run))) {
      return 0;
    }
    FilterShape shape = FilterSizing.shape(options, keys);
    // The estimate counts rows, and so may be too high. Refuse now only if the user gave the number
    // of keys or the size.
    if (options.expectedKeys() != null || FilterSizing.isFixed(options)) {
      FilterSizing.requireWithinLimit(shape, options, keys);
    }
    return shape.bytes();
  }

  /** The stages that build a filter of {@code members}, and that {@code probing} needs for it. */
  public List<Stage> stages(Run run, Side members, Side probing) {
    FilterRoom room = FilterRoom.of(run);
    long keys = guessKeys(run, members);
    List<Stage> stages = new ArrayList<>();
    if (!members.isRepeatable()) {
      stages.add(
          members.persisting("Persist the keys of other inputs, which cannot be read twice"));
    }
    if (countsFirst(run, keys, room)) {
      stages.add(KeyTally.estimating(run.capacity(), members));
    }
    if (goesByFingerprints(run, keys, room)) {
      stages.add(new FingerprintFilter(run, this, members, keys).stage(probing));
      return stages;
    }
    FilterShape shape = room.shape(options.withMaxBytes(Long.MAX_VALUE), keys);
    if (PartialFilters.canBuild(shape, room)) {
      stages.addAll(
          PartialFilters.stages(
              run.capacity(), run.scratch().roomBytes(), BUILDING, members.read(), shape.bytes()));
    } else {
      stages.add(ShardedFilter.building(KeySample.hashed(run, members), shape));
    }
    if (shape.bytes() > room.broadcastBytes()) {
      stages.add(ShardedFilter.probing(run, probing, shape));
    }
    return stages;
  }

  /** A filter of each of {@code members}, broadcast while there is room. This runs Spark jobs. */
  public List<Built> build(Run run, List<Side> members) {
    FilterRoom room = FilterRoom.of(run);
    List<Built> filters = new ArrayList<>();
    for (Side side : members) {
      Built built = build(run, side.repeatable(run), room);
      room =
          built.filter() instanceof BroadcastFilter ? room.less(built.info().get().bytes()) : room;
      filters.add(built);
    }
    return filters;
  }

  /** Builds for a guess at the number of keys, and again if the fill shows that it was too low. */
  private Built build(Run run, Side members, FilterRoom room) {
    long keys = guessKeys(run, members);
    if (countsFirst(run, keys, room)) {
      keys = (long) (KeyTally.estimate(run, members) * HEADROOM);
    }
    while (true) {
      if (goesByFingerprints(run, keys, room)) {
        var filter = new FingerprintFilter(run, this, members, keys);
        return new Built(filter, FilterSizing.rateOf(options), filter::info);
      }
      FilterShape shape = room.shape(options, keys).forOneJob();
      double promisedFpp = FilterSizing.promisedRate(shape, options, keys);
      Attempt attempt =
          run.step("Building a Bloom filter", () -> attempt(run, members, shape, room));
      FilterInfo info = new FilterTerms(shape, keyForm, promisedFpp).describe(attempt.fill(), 0);
      if (FilterSizing.isFixed(options) || keepsItsPromise(info)) {
        return new Built(attempt.accept().get(), info.expectedFpp(), () -> info);
      }
      keys =
          moreKeys(
              keys, info.fill() < 0.9 ? info.estimatedKeys() : KeyTally.estimate(run, members));
    }
  }

  /** The keys to build for after a filter for {@code keys} has missed its rate. */
  static long moreKeys(long keys, long seen) {
    return (long) Math.max(seen * HEADROOM, keys * TOLERANCE) + 1;
  }

  /** A filter that is broadcast only if it is accepted. */
  private record Attempt(FilterFill fill, Supplier<DistributedFilter> accept) {}

  private static Attempt attempt(Run run, Side members, FilterShape shape, FilterRoom room) {
    if (shape.bytes() > room.broadcastBytes()) {
      ShardedFilter sharded = ShardedFilter.build(run, members, shape);
      return new Attempt(sharded.fill(), () -> sharded);
    }
    List<FilterShard> shards = BroadcastFilter.collect(run, BUILDING, members, shape);
    return new Attempt(
        FilterFill.ofShards(shards.stream().map(FilterShard::fill).toList()),
        () -> BroadcastFilter.of(run, shards));
  }

  /** Takes every row for a distinct key, which saves a reading and errs towards a lower rate. */
  private long guessKeys(Run run, Side members) {
    // The size of what is not plain text is itself a guess.
    double headroom = members.rereading() == Side.Rereading.CHEAP ? HEADROOM : 1.5;
    return options.expectedKeys() != null
        ? options.expectedKeys()
        : KeySample.orEmpty(run, members)
            .estimatedRows((long) (members.estimatedBytes() * headroom));
  }

  /**
   * Whether to count the distinct keys first: if the filter's size is fixed, so that their number
   * sets the hashes, or if a filter for fewer keys might be small enough to broadcast.
   */
  private boolean countsFirst(Run run, long rows, FilterRoom room) {
    return options.expectedKeys() == null
        && (FilterSizing.isFixed(options)
            || (FilterSizing.shape(options, rows).bytes()
                    > Math.min(room.wholeBytes(), options.maxBytes())
                && !(goesByFingerprints(run, rows, room)
                    && goesByFingerprints(run, rows / UNLIKELY_ROWS_PER_KEY, room))));
  }

  private boolean goesByFingerprints(Run run, long keys, FilterRoom room) {
    return FingerprintFilter.suits(run.capacity(), options, keys)
        && FilterSizing.shape(options, keys).bytes() > room.broadcastBytes();
  }
}
