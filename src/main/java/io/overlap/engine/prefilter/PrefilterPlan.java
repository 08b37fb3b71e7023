package io.overlap.engine.prefilter;

import io.overlap.engine.Side;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.engine.bloom.KeySample;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.PrefilterMode;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * Whether to build a Bloom filter of one side of an exact intersect or subtract or, if that could
 * not be broadcast, to compare {@link Fingerprints}. A key of another side that fails it cannot
 * change the result, and need not be shuffled.
 *
 * @param order the side that the filter is built from, then the sides that probe it, smallest first
 * @param scratchBytes the room on scratch disk
 * @param objection the reason to use neither
 * @param memberRows about how many rows the filter's side has
 * @param ofProbed a sample of the largest probing side, by which the built filter is judged
 */
public record PrefilterPlan(
    PrefilterMode mode,
    Selection.Kind kind,
    List<Side> sides,
    List<Integer> order,
    FilterRoom room,
    long scratchBytes,
    Optional<String> objection,
    long memberRows,
    Optional<KeySample> ofProbed) {
  /** Buckets are planned for at least this share of the probed keys, since a sample can mislead. */
  static final double LEAST_SHARE = 0.1;

  /**
   * A subtract can only be filtered by its first side, and an intersect is best by its smallest.
   */
  public static PrefilterPlan of(
      Run run, PrefilterMode mode, Selection.Kind kind, List<Side> sides) {
    Comparator<Integer> firstSideFirst =
        Comparator.comparing(side -> side > 0 && kind == Selection.Kind.SUBTRACT);
    List<Integer> order =
        IntStream.range(0, sides.size())
            .boxed()
            .sorted(firstSideFirst.thenComparingLong(side -> sides.get(side).estimatedBytes()))
            .toList();
    return inOrder(run, mode, kind, sides, order);
  }

  /** Decides by the sides' sizes and, if those allow a filter, by a sample. */
  public static PrefilterPlan inOrder(
      Run run, PrefilterMode mode, Selection.Kind kind, List<Side> sides, List<Integer> order) {
    var bySize =
        new PrefilterPlan(
            mode,
            kind,
            sides,
            order,
            FilterRoom.of(run),
            run.scratch().roomBytes(),
            Optional.empty(),
            0,
            Optional.empty());
    if (mode == PrefilterMode.OFF) {
      return bySize.refused("--prefilter off was given");
    }
    if (mode == PrefilterMode.AUTO && !bySize.costs().paysToBuild(0)) {
      return bySize.refused(bySize.reasonAgainstBySize());
    }
    Side largest = sides.get(order.get(order.size() - 1));
    List<KeySample> samples =
        bySize.members().hasSample() && largest.hasSample()
            ? KeySample.of(run, List.of(bySize.members(), largest))
            : List.of(KeySample.orEmpty(run, bySize.members()));
    return bySize.judgedBy(samples.get(0), samples.stream().skip(1).findFirst());
  }

  /** The same plan, with the keys of one side taken from another RDD. */
  public PrefilterPlan withKeys(int side, Supplier<JavaRDD<KeyBatch>> keys) {
    Side old = sides.get(side);
    var other = new Side(old.estimatedBytes(), old.rereading(), keys);
    return with(side, old.hasSample() ? other.withSample(old::sample) : other);
  }

  PrefilterPlan with(int index, Side side) {
    List<Side> changed = new ArrayList<>(sides);
    changed.set(index, side);

    return new PrefilterPlan(
        mode, kind, changed, order, room, scratchBytes, objection, memberRows, ofProbed);
  }

  /** The side that the filter is built from. */
  public int memberSide() {
    return order.get(0);
  }

  /** The keys that are persisted as they are first read, so as not to be read twice. */
  public long persistedBytes() {
    return usesFingerprints()
        ? Side.bytesOf(sides.stream().filter(side -> !side.isInOrder()).toList())
        : persistsMembers() ? members().estimatedBytes() : 0;
  }

  boolean persistsMembers() {
    boolean paysToPersist =
        members().rereading() != Side.Rereading.CHEAP
            && members().estimatedBytes() < scratchBytes / 2;
    return objection.isEmpty()
        && !usesFingerprints()
        && (paysToPersist || !members().isRepeatable());
  }

  boolean usesFingerprints() {
    return objection.isEmpty()
        && (mode == PrefilterMode.FINGERPRINTS
            || PrefilterCosts.leastFilterBytes(memberRows) > room.wholeBytes());
  }

  /** About how many rows a side has. */
  long rowsOf(int side) {
    long bytes = sides.get(side).estimatedBytes();
    return side == memberSide()
        ? memberRows
        : ofProbed
            .filter(sample -> side == order.get(order.size() - 1))
            .map(sample -> sample.estimatedRows(bytes))
            .orElse((long) ((double) bytes * memberRows / Math.max(1, members().estimatedBytes())));
  }

  /** The shuffle of the fingerprints and their answers. */
  public long fingerprintBytes() {
    return usesFingerprints() ? (long) (allRows() * Fingerprints.bytesPerRow()) : 0;
  }

  private long allRows() {
    return IntStream.range(0, sides.size()).mapToLong(this::rowsOf).sum();
  }

  String whyNoBroadcast() {
    if (mode == PrefilterMode.FINGERPRINTS) {
      return "--prefilter fingerprints was given";
    }
    return "a Bloom filter would need %s, and there is room to broadcast %s"
        .formatted(
            Sizes.format(PrefilterCosts.leastFilterBytes(memberRows)),
            Sizes.format(room.wholeBytes()));
  }

  /** This plan with its members persisted. If they gave no sample before, it is decided anew. */
  PrefilterPlan withPersistedMembers(Run run) {
    PrefilterPlan same = with(memberSide(), members().persisted(run));
    PrefilterPlan anew = members().hasSample() ? same : inOrder(run, mode, kind, same.sides, order);
    // The size of such a side can be a wild guess, from which no ranges should be planned.
    return anew.usesFingerprints() ? same.refused(anew.whyNoBroadcast()) : anew;
  }

  /** What is shuffled if few keys match. */
  public long leastShuffleBytes() {
    return objection.isPresent() ? Side.bytesOf(sides) : costs().shuffledBytes(LEAST_SHARE);
  }

  /** The size of all filters that may be broadcast. */
  public long filterBytes() {
    if (usesFingerprints()) {
      return 0;
    }
    int filters = (objection.isEmpty() ? 1 : 0) + (narrows(objection.isEmpty()) ? 1 : 0);
    return Math.min(filters * Math.min(wantedBytes(), room.wholeBytes()), room.broadcastBytes());
  }

  /** The decision in a phrase, in which each side has the name that {@code names} gives it. */
  public String summary(IntFunction<String> names) {
    if (objection.isPresent()) {
      return narrows(false)
          ? "a Bloom filter of " + names.apply(order.get(1))
          : "none: " + objection.get();
    }
    if (usesFingerprints()) {
      return "fingerprints, as " + whyNoBroadcast();
    }
    return "a Bloom filter of "
        + names.apply(memberSide())
        + (mode == PrefilterMode.AUTO ? ", unless most keys turn out to pass it" : "");
  }

  /** What happens before the other keys are shuffled, in order. */
  public List<String> steps(IntFunction<String> names) {
    List<String> steps = new ArrayList<>();
    if (usesFingerprints()) {
      IntStream.range(0, sides.size())
          .filter(side -> !sides.get(side).isInOrder())
          .forEach(
              side ->
                  steps.add(
                      "Persist the keys of %s, so that they keep their order"
                          .formatted(names.apply(side))));
      steps.add(
          "Shuffle a fingerprint of each key, and get a bit back that says whether it can match");
      steps.add("Read the inputs again, and drop the keys that cannot");
      return steps;
    }

    if (persistsMembers()) {
      steps.add(
          (members().hasSample()
                  ? "Persist the keys of %s as they are read"
                  : "Persist and sample %s, which cannot be read twice")
              .formatted(names.apply(memberSide())));
    }
    if (objection.isEmpty()) {
      steps.add("Build and broadcast " + summary(names));
    }
    if (narrows(objection.isEmpty())) {
      steps.add(
          "Shuffle what is left of %s, and broadcast a Bloom filter of that if it is small enough"
              .formatted(names.apply(order.get(1))));
    }
    return steps;
  }

  /**
   * Whether the first probing side is shuffled ahead of the rest, so that a filter of its keys can
   * thin those out. Without a first filter, that only pays if it is much the smaller side.
   */
  boolean narrows(boolean hasFilter) {
    return kind == Selection.Kind.INTERSECT
        && mode != PrefilterMode.OFF
        && !usesFingerprints()
        && (hasFilter || members().estimatedBytes() > 2 * sides.get(order.get(1)).estimatedBytes())
        && (mode == PrefilterMode.ON || bytesAfterSurvivors() > PrefilterCosts.OVERHEAD);
  }

  long bytesAfterSurvivors() {
    return Side.bytesOf(sides) - sides.get(order.get(1)).estimatedBytes();
  }

  long wantedBytes() {
    return PrefilterCosts.filterBytes(
        memberRows, members().estimatedBytes(), costs().probedBytes());
  }

  Side members() {
    return sides.get(memberSide());
  }

  PrefilterCosts costs() {
    return new PrefilterCosts(kind, members(), order.stream().skip(1).map(sides::get).toList());
  }

  private PrefilterPlan judgedBy(KeySample ofMembers, Optional<KeySample> ofLargest) {
    long rows = ofMembers.estimatedRows(members().estimatedBytes());
    if (mode == PrefilterMode.AUTO && !members().hasSample() && persistsMembers()) {
      // It is decided anew once they are persisted.
      return withRows(Math.min(rows, room.wholeBytes()), ofLargest);
    }
    PrefilterPlan wanted = withRows(rows, ofLargest);
    if (mode != PrefilterMode.AUTO) {
      return wanted;
    }
    if (wanted.usesFingerprints()
        && !(sides.stream().allMatch(Side::isRepeatable)
            && costs().paysToCompare(0, wanted.allRows()))) {
      return refused(
          wanted.whyNoBroadcast() + "; fingerprints would cost more than they could save");
    }

    double share = ofLargest.map(sample -> sample.guessShareIn(ofMembers, rows)).orElse(0.0);

    return (wanted.usesFingerprints()
            ? costs().paysToCompare(share, wanted.allRows())
            : costs().paysToBuild(share))
        ? wanted
        : refused(
            "the inputs mostly overlap: a sample suggests that %s of the keys match"
                .formatted(Printable.percent(share)));
  }

  private PrefilterPlan withRows(long rows, Optional<KeySample> ofLargest) {
    return new PrefilterPlan(
        mode, kind, sides, order, room, scratchBytes, Optional.empty(), rows, ofLargest);
  }

  private PrefilterPlan refused(String reason) {
    return new PrefilterPlan(
        mode, kind, sides, order, room, scratchBytes, Optional.of(reason), 0, Optional.empty());
  }

  private String reasonAgainstBySize() {
    if (Side.bytesOf(sides) < PrefilterCosts.OVERHEAD) {
      return "the inputs are small";
    }
    String input = "input " + (memberSide() + 1);
    return switch (members().rereading()) {
      case CHEAP -> "reading " + input + " twice would cost more than it could save";
      case COSTLY, UNORDERED -> input + " is costly to read twice";
      case UNSAFE -> input + " cannot be read twice without a copy";
    };
  }
}
