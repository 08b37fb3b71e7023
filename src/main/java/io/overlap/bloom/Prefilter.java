package io.overlap.bloom;

import io.overlap.kernel.FilterShape;
import io.overlap.kernel.FilterShard;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.PrefilterFigures;
import io.overlap.model.PrefilterMode;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A broadcast filter of one side of an exact intersect or subtract, or the decision against one. A
 * key of another side that fails it cannot change the result, and need not be shuffled.
 */
public final class Prefilter {
  private static final double LEAST_SHARE = 0.1;

  private final Run run;
  private final PrefilterMode mode;
  private final Selection.Kind kind;
  private final List<KeyFeed> sides;
  private final List<Integer> order;
  private FilterRoom room;
  private @Nullable BroadcastFilter filter;
  private @Nullable BroadcastFilter ofSurvivors;
  private @Nullable KeySample ofProbed;
  private String reason = "";
  private long memberRows;
  private long filterBytes;
  private double sharePassing;

  private Prefilter(Run run, PrefilterMode mode, Selection.Kind kind, List<KeyFeed> sides) {
    this.run = run;
    this.mode = mode;
    this.kind = kind;
    this.sides = new ArrayList<>(sides);
    room = FilterRoom.of(run);
    // A subtract can only be filtered by its first side, and an intersect is best by its smallest.
    Comparator<Integer> bySize = Comparator.comparingLong(side -> sides.get(side).bytes());
    order =
        IntStream.range(0, sides.size())
            .boxed()
            .sorted(
                Comparator.<Integer, Boolean>comparing(
                        side -> side > 0 && kind == Selection.Kind.SUBTRACT)
                    .thenComparing(bySize))
            .toList();
  }

  /** Decides, and builds the filter if it is wanted. There must be two sides or more. */
  public static Prefilter choose(
      Run run, PrefilterMode mode, Selection.Kind kind, List<KeyFeed> sides) {
    var prefilter = new Prefilter(run, mode, kind, sides);
    prefilter.reason = prefilter.objection().orElseGet(prefilter::buildAndJudge);
    return prefilter;
  }

  /**
   * What is expected before any filter is built.
   *
   * @param filterBytes the size of the filters, or 0 if there would be none
   * @param shuffleBytes what would be shuffled if few keys match
   */
  public record Outlook(String reason, long filterBytes, long shuffleBytes) {}

  /** Decides as {@link #choose} does, as far as sizes and a sample tell. */
  public static Outlook outlook(
      Run run, PrefilterMode mode, Selection.Kind kind, List<KeyFeed> sides) {
    var prefilter = new Prefilter(run, mode, kind, sides);
    Optional<String> objection = prefilter.objection();
    if (objection.isPresent()) {
      return new Outlook(objection.get(), 0, prefilter.estimatedShuffleBytes());
    }
    long oneFilterBytes = Math.min(prefilter.wantedBytes(), prefilter.room.wholeBytes());
    int filters = kind == Selection.Kind.INTERSECT ? 2 : 1;
    return new Outlook(
        "a Bloom filter of input %d%s"
            .formatted(
                prefilter.memberSide() + 1,
                mode == PrefilterMode.AUTO ? ", unless most keys turn out to pass it" : ""),
        Math.min(filters * oneFilterBytes, prefilter.room.broadcastBytes()),
        prefilter.costs().shuffledBytes(LEAST_SHARE));
  }

  /** The sides, to be read in place of those that were given: one may have been copied to disk. */
  public List<KeyFeed> sides() {
    return List.copyOf(sides);
  }

  /** The side that the filter is built from. */
  private int memberSide() {
    return order.get(0);
  }

  /** The other sides, smallest first. */
  public List<Integer> probedSides() {
    return order.subList(1, order.size());
  }

  /** For planning buckets. It stays above a tenth of the inputs, since a sample can mislead. */
  public long estimatedShuffleBytes() {
    long allBytes = members().bytes() + costs().probedBytes();
    return filter == null ? allBytes : costs().shuffledBytes(Math.max(LEAST_SHARE, sharePassing));
  }

  /** The keys of a side, less those that the filters built so far rule out. */
  public JavaRDD<KeyBatch> keysOf(int side) {
    JavaRDD<KeyBatch> keys = sides.get(side).keys();
    if (ofSurvivors != null) {
      return ofSurvivors.select(keys, Keep.POSSIBLE);
    }
    return filter == null || side == memberSide() ? keys : filter.select(keys, Keep.POSSIBLE);
  }

  /** Whether this is a filtered intersect with enough left to read for {@link #narrow} to pay. */
  public boolean mayNarrow() {
    return filter != null
        && kind == Selection.Kind.INTERSECT
        && (mode == PrefilterMode.ON || bytesAfterSurvivors() > PrefilterCosts.OVERHEAD);
  }

  /**
   * Builds a second filter, where it pays, of the keys of the first probed side that passed the
   * first. Every key of an intersection is among them, so it can thin out all other sides.
   */
  public void narrow(JavaRDD<KeyBatch> survivors, long rows, long bytes) {
    long distinctAtMost = Math.min(rows, 2 * memberRows);
    boolean pays =
        bytes < 2 * bytesAfterSurvivors()
            && PrefilterCosts.leastFilterBytes(distinctAtMost) <= room.wholeBytes();
    if (pays || mode == PrefilterMode.ON) {
      long wantedBytes = PrefilterCosts.filterBytes(distinctAtMost, bytes, bytesAfterSurvivors());
      ofSurvivors = broadcast(build(survivors, wantedBytes));
    }
  }

  public PrefilterFigures figures() {
    return new PrefilterFigures(filter != null, reason, filterBytes);
  }

  /** The reason not to build a filter, if sizes or a sample give one. */
  private Optional<String> objection() {
    if (mode == PrefilterMode.OFF) {
      return Optional.of("--prefilter off was given");
    }
    boolean auto = mode == PrefilterMode.AUTO;
    if (auto && !costs().paysToBuild(0)) {
      return Optional.of(reasonAgainstBySize());
    }
    sides.set(memberSide(), members().repeatable(run));
    KeyFeed largest = sides.get(order.get(order.size() - 1));
    List<KeyFeed> sampled =
        largest.isRepeatable() ? List.of(members(), largest) : List.of(members());
    List<KeySample> samples = run.step("Sampling keys", () -> KeySample.of(run, sampled));
    ofProbed = samples.size() > 1 ? samples.get(1) : null;
    memberRows = samples.get(0).estimatedRows(members().bytes());
    if (auto && PrefilterCosts.leastFilterBytes(memberRows) > room.wholeBytes()) {
      return Optional.of(
          "a filter would need %s, and there is room to broadcast %s"
              .formatted(
                  Sizes.format(PrefilterCosts.leastFilterBytes(memberRows)),
                  Sizes.format(room.wholeBytes())));
    }
    double guessedShare = ofProbed == null ? 0 : ofProbed.guessShareIn(samples.get(0), memberRows);
    if (auto && !costs().paysToBuild(guessedShare)) {
      return Optional.of(
          "the inputs mostly overlap: a sample suggests that %s of the keys match"
              .formatted(percent(guessedShare)));
    }
    return Optional.empty();
  }

  private String buildAndJudge() {
    FilterShard built = build(members().keys(), wantedBytes());
    sharePassing =
        ofProbed == null
            ? Math.min(1, (double) members().bytes() / (costs().probedBytes() + 1))
            : ofProbed.sharePassing(built);
    String finding =
        ofProbed == null
            ? "%s can be spared most of the shuffle".formatted(Sizes.format(costs().probedBytes()))
            : "%s of a sample passed a filter of input %d"
                .formatted(percent(sharePassing), memberSide() + 1);
    if (mode == PrefilterMode.AUTO && ofProbed != null && !costs().paysOnceBuilt(sharePassing)) {
      return "the inputs mostly overlap: " + finding;
    }
    filter = broadcast(built);
    return mode == PrefilterMode.ON ? "--prefilter on was given" : finding;
  }

  private long wantedBytes() {
    return PrefilterCosts.filterBytes(memberRows, members().bytes(), costs().probedBytes());
  }

  private String reasonAgainstBySize() {
    if (members().bytes() + costs().probedBytes() < PrefilterCosts.OVERHEAD) {
      return "the inputs are small";
    }
    String input = "input " + (memberSide() + 1);
    return switch (members().rereading()) {
      case CHEAP -> "reading " + input + " twice would cost more than it could save";
      case COSTLY -> input + " is costly to read twice";
      case UNSAFE -> input + " cannot be read twice without a copy";
    };
  }

  private FilterShard build(JavaRDD<KeyBatch> keys, long wantedBytes) {
    FilterShape shape =
        FilterShape.ofOneWordBlocks(Math.min(wantedBytes, room.wholeBytes()), run.filterSeed());
    return run.step(
        "Building the prefilter", () -> BroadcastFilter.collect(run, keys, shape).get(0));
  }

  private BroadcastFilter broadcast(FilterShard built) {
    filterBytes += built.shape().bytes();
    room = room.less(built.shape().bytes());
    return BroadcastFilter.of(run, List.of(built));
  }

  private long bytesAfterSurvivors() {
    return members().bytes() + costs().probedBytes() - sides.get(order.get(1)).bytes();
  }

  private KeyFeed members() {
    return sides.get(memberSide());
  }

  private PrefilterCosts costs() {
    return new PrefilterCosts(kind, members(), probedSides().stream().map(sides::get).toList());
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.0f%%", share * 100);
  }
}
