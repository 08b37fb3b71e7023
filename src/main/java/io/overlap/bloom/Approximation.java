package io.overlap.bloom;

import io.overlap.kernel.FilterFill;
import io.overlap.kernel.FilterShape;
import io.overlap.kernel.FilterShard;
import io.overlap.kernel.FilterSizing;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.spark.Run;
import io.overlap.store.format.FilterTerms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;

/**
 * The keys of a first side that Bloom filters of the other sides let through. An intersect has a
 * filter for each other side. A subtract has one for them all, so that their errors do not add up.
 */
public final class Approximation {
  /** A filter whose measured rate is further than this above the one asked for is built again. */
  private static final double TOLERANCE = 1.05;

  /** Covers the error of an estimate from a sample, a fill or a tally. */
  private static final double HEADROOM = 1.02;

  private final Run run;
  private final Keep keep;
  private final FilterOptions options;
  private final KeyForm keyForm;
  private final KeyTally droppedLast;
  private final List<FilterInfo> filters = new ArrayList<>();
  private final List<JobFilter> jobFilters = new ArrayList<>();
  private FilterRoom room;
  private JavaRDD<KeyBatch> candidates;
  private long candidateBytes;

  /** Builds the filters now. The first side is read once, when the candidates are used. */
  public Approximation(
      Run run, Selection.Kind kind, List<KeyFeed> sides, FilterOptions options, KeyForm keyForm) {
    this.run = run;
    this.options = options;
    this.keyForm = keyForm;
    keep = Keep.of(kind);
    droppedLast = KeyTally.open(run);
    room = FilterRoom.of(run);
    candidates = sides.get(0).keys();
    candidateBytes = sides.get(0).bytes();
    List<KeyFeed> others = sides.stream().skip(1).map(side -> side.repeatable(run)).toList();
    List<KeyFeed> members = keep == Keep.POSSIBLE ? others : List.of(KeyFeed.concat(others));
    for (int i = 0; i < members.size(); i++) {
      JobFilter filter = build(members.get(i));
      jobFilters.add(filter);
      candidates = filter.select(candidates, keep, i == members.size() - 1 ? droppedLast : null);
      if (keep == Keep.POSSIBLE) {
        long passing = members.get(i).bytes() + (long) (candidateBytes * lastRate());
        candidateBytes = Math.min(candidateBytes, passing);
      }
    }
  }

  /** Whether a new filter is close enough to the rate that was asked for. */
  public static boolean keepsItsPromise(FilterInfo filter) {
    return filter.expectedFpp() <= TOLERANCE * filter.promisedFpp();
  }

  /** About how large the filters would be, from a sample and with every row taken for a key. */
  public static long estimateFilterBytes(
      Run run, Selection.Kind kind, List<KeyFeed> sides, FilterOptions options) {
    List<KeyFeed> others = sides.subList(1, sides.size());
    long bytes = 0;
    for (KeyFeed members :
        kind == Selection.Kind.INTERSECT ? others : List.of(KeyFeed.concat(others))) {
      long keys =
          options.expectedKeys() != null
              ? options.expectedKeys()
              : KeySample.of(run, List.of(members)).get(0).estimatedRows(members.bytes());
      FilterShape shape = FilterSizing.shape(options, keys);
      // Rows overstate the keys, so only a given number or size is sure to be refused.
      if (options.expectedKeys() != null || options.hasFixedSize()) {
        FilterSizing.requireWithinLimit(shape, options, keys);
      }
      bytes += shape.bytes();
    }
    return bytes;
  }

  /** The keys of the result, with their repeats. */
  public KeyFeed candidates() {
    return new KeyFeed(candidates, candidateBytes, KeyFeed.Rereading.UNSAFE);
  }

  /** The filters themselves, for probing something other than the first side's keys. */
  public List<JobFilter> jobFilters() {
    return List.copyOf(jobFilters);
  }

  /** The figures of the filters alone. */
  public BloomFigures figures() {
    return new BloomFigures(filters, null, null, null);
  }

  /** The highest rate to expect of any filter, which bounds the result's error. */
  public double expectedFpp() {
    return filters.stream().mapToDouble(FilterInfo::expectedFpp).max().orElseThrow();
  }

  /**
   * The figures once the candidates have been read and {@code resultCount} distinct ones found. For
   * each key that failed the last filter, p / (1 - p) non-members passed it.
   */
  public BloomFigures figures(long resultCount) {
    long passed = keep == Keep.POSSIBLE ? resultCount : droppedLast.value();
    long failed = keep == Keep.POSSIBLE ? droppedLast.value() : resultCount;
    double rate = lastRate();
    // With several filters, a key that failed the last may have passed the others by chance too.
    boolean isKnown = rate < 1 && filters.size() == 1;
    Long matches = isKnown ? Math.max(0, Math.round(passed - failed * rate / (1 - rate))) : null;
    return new BloomFigures(filters, matches, null, null);
  }

  /** Builds for a guess at the number of keys, and again if the fill shows that it was too low. */
  private JobFilter build(KeyFeed members) {
    long keys = options.expectedKeys() == null ? guessKeys(members) : options.expectedKeys();
    while (true) {
      FilterShape shape = room.shape(options, keys).forOneJob();
      double promisedFpp = FilterSizing.promisedRate(shape, options, keys);
      Built built = run.step("Building a Bloom filter", () -> build(members, shape));
      FilterInfo info = new FilterTerms(shape, keyForm, promisedFpp).describe(built.fill(), 0);
      if (options.hasFixedSize() || keepsItsPromise(info)) {
        filters.add(info);
        return built.accept().get();
      }
      long seen = info.fill() < 0.9 ? info.estimatedKeys() : countKeys(members);
      keys = (long) Math.max(seen * HEADROOM, keys * TOLERANCE) + 1;
    }
  }

  /** A filter that is broadcast only if it is accepted. */
  private record Built(FilterFill fill, Supplier<JobFilter> accept) {}

  private Built build(KeyFeed members, FilterShape shape) {
    if (shape.bytes() > room.broadcastBytes()) {
      ShardedFilter sharded = ShardedFilter.build(run, members.keys(), shape);
      return new Built(sharded.fill(), () -> sharded);
    }
    List<FilterShard> shards = BroadcastFilter.collect(run, members.keys(), shape);
    return new Built(
        FilterFill.ofShards(shards.stream().map(FilterShard::fill).toList()),
        () -> {
          room = room.less(shape.bytes());
          return BroadcastFilter.of(run, shards);
        });
  }

  /**
   * Takes every row for a distinct key, which spares a pass and errs towards a lower rate. Keys are
   * counted only where that would cost the broadcast, or where their number sets the hashes.
   */
  private long guessKeys(KeyFeed members) {
    if (!options.hasFixedSize()) {
      KeySample sample =
          run.step("Sampling keys", () -> KeySample.of(run, List.of(members)).get(0));
      // The size of what is not plain text is itself a guess.
      double headroom = members.rereading() == KeyFeed.Rereading.CHEAP ? HEADROOM : 1.5;
      long rows = sample.estimatedRows((long) (members.bytes() * headroom));
      long bytes = FilterSizing.shape(options, rows).bytes();
      if (bytes <= Math.min(room.wholeBytes(), options.maxBytes())) {
        return rows;
      }
    }
    return (long) (countKeys(members) * HEADROOM);
  }

  private long countKeys(KeyFeed members) {
    return KeyTally.estimate(run, members.keys());
  }

  private double lastRate() {
    return filters.get(filters.size() - 1).expectedFpp();
  }
}
