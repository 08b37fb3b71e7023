package io.overlap.engine.prefilter;

import io.overlap.engine.Layout;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.engine.bloom.KeySample;
import io.overlap.engine.bloom.PartialFilters;
import io.overlap.engine.roundtrip.Fingerprints;
import io.overlap.engine.roundtrip.HashedSide;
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
import java.util.function.Function;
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
   * With this many possible fingerprints for each row, about one in this many non-matching keys
   * passes, or fewer if keys repeat.
   */
  private static final int FINGERPRINTS_PER_ROW = 48;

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
    return bySize.judgedBy(run, samples.get(0), samples.stream().skip(1).findFirst());
  }

  /** This plan with the keys of one side taken from another RDD, whose partitions must stay. */
  public PrefilterPlan withKeys(int side, Supplier<JavaRDD<KeyBatch>> keys) {
    Side old = sides.get(side);
    Side other = old.derived(old.estimatedBytes(), old.rereading(), keys).inOwnPartitions();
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

  boolean persistsMembers() {
    boolean paysToPersist =
        members().rereading().compareTo(Side.Rereading.MODERATE) > 0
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

  List<HashedSide> hashedSides() {
    return IntStream.range(0, sides.size())
        .mapToObj(side -> new HashedSide(sides.get(side), rowsOf(side)))
        .toList();
  }

  /**
   * The fingerprints for {@code hashed}. Their number is capped at what one stage's ranges can
   * hold; past that, more non-matching keys pass.
   */
  Fingerprints fingerprints(Run run, List<HashedSide> hashed) {
    long rows =
        kind == Selection.Kind.SUBTRACT
            ? hashed.get(0).rows()
            : hashed.stream().mapToLong(HashedSide::rows).max().orElseThrow();
    double values =
        Math.min(
            (double) rows * FINGERPRINTS_PER_ROW, Fingerprints.mostValues(run.capacity(), kind));
    return Fingerprints.of(
        run.capacity(), run.scratch().roomBytes(), kind, hashed, values, run.filterSeed());
  }

  /** The shuffle blocks of the fingerprints and their answers. */
  private long fingerprintBlocks(Run run) {
    Layout layout = Runner.of(run).layout(fingerprints(run, hashedSides()).stage(hashedSides()));
    return 2L * layout.tasks() * layout.partitions() * layout.passes();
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
    return Math.min(filters * firstFilterBytes(), room.broadcastBytes());
  }

  /** The decision in a phrase. */
  public String summary() {
    if (objection.isPresent()) {
      return narrows(false)
          ? "a Bloom filter of " + nameOf(order.get(1))
          : "none: " + objection.get();
    }
    if (usesFingerprints()) {
      return "fingerprints, as " + whyNoBroadcast();
    }
    return "a Bloom filter of "
        + nameOf(memberSide())
        + (mode == PrefilterMode.AUTO ? ", unless most keys turn out to pass it" : "");
  }

  /**
   * The stages of the prefilter, with the one that {@code shuffle} gives for the sides as they are
   * read once it is ready.
   */
  public List<Stage> stages(Runner runner, Function<List<Side>, Stage> shuffle) {
    Run run = runner.run();
    List<Stage> stages = new ArrayList<>();
    List<Side> read = new ArrayList<>(sides);
    for (int index = 0; index < sides.size(); index++) {
      Side side = sides.get(index);
      if (usesFingerprints() ? !side.isInOrder() : index == memberSide() && persistsMembers()) {
        stages.add(
            side.persisting("Persist the keys of %s as they are read".formatted(nameOf(index))));
        read.set(index, side.asPersisted(side::keys));
      }
    }
    if (usesFingerprints()) {
      List<HashedSide> hashed =
          IntStream.range(0, read.size())
              .mapToObj(i -> new HashedSide(read.get(i), rowsOf(i)))
              .toList();
      stages.add(fingerprints(run, hashed).stage(hashed));
      stages.add(
          shuffle.apply(read).inAtMost(runner.layout(stages.get(stages.size() - 1)).tasks()));
      return stages;
    }
    if (objection.isEmpty()) {
      stages.addAll(
          PartialFilters.stages(
              run.capacity(),
              scratchBytes,
              firstFilterStage(),
              read.get(memberSide()).read(),
              firstFilterBytes()));
    }
    if (runner.mayNeedPasses(read)) {
      stages.add(Runner.measuring(read));
    }
    Stage keys = shuffle.apply(read);
    stages.add(keys);
    if (narrows(objection.isEmpty())) {
      var survivors =
          Stage.Read.ofPartitions(leastShuffleBytes(), runner.layout(keys).partitions());
      long bytes =
          Math.max(PrefilterCosts.LEAST_FILTER_BYTES, (long) (firstFilterBytes() * LEAST_SHARE));
      stages.addAll(
          PartialFilters.stages(
              run.capacity(), scratchBytes, secondFilterStage(), survivors, bytes));
    }
    return stages;
  }

  String firstFilterStage() {
    return "Build and broadcast a Bloom filter of " + nameOf(memberSide());
  }

  String secondFilterStage() {
    return "Once %s is shuffled, thin out the other inputs by a Bloom filter of what is left of it"
        .formatted(nameOf(order.get(1)));
  }

  long firstFilterBytes() {
    return Math.min(wantedBytes(), room.wholeBytes());
  }

  private String nameOf(int side) {
    List<Integer> inputs = sides.get(side).read().inputs();
    return inputs.size() == 1
        ? "input " + (inputs.get(0) + 1)
        : side == 0 ? "input 1" : "the keys to match";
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

  private PrefilterPlan judgedBy(Run run, KeySample ofMembers, Optional<KeySample> ofLargest) {
    long rows = ofMembers.estimatedRows(members().estimatedBytes());
    if (mode == PrefilterMode.AUTO && !members().hasSample() && persistsMembers()) {
      // The members give no sample yet, so the plan is made again once they are persisted.
      return withRows(Math.min(rows, room.wholeBytes()), ofLargest);
    }
    PrefilterPlan wanted = withRows(rows, ofLargest);
    if (mode != PrefilterMode.AUTO) {
      return wanted;
    }
    if (wanted.usesFingerprints()
        && !(sides.stream().allMatch(Side::isRepeatable)
            && costs().paysToCompare(0, wanted.allRows(), wanted.fingerprintBlocks(run)))) {
      return refused(
          wanted.whyNoBroadcast() + "; fingerprints would cost more than they could save");
    }

    double share = ofLargest.map(sample -> sample.guessShareIn(ofMembers, rows)).orElse(0.0);

    return (wanted.usesFingerprints()
            ? costs().paysToCompare(share, wanted.allRows(), wanted.fingerprintBlocks(run))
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
      case CHEAP, MODERATE -> "reading " + input + " twice would cost more than it could save";
      case COSTLY, UNORDERED -> input + " is costly to read twice";
      case UNSAFE -> input + " cannot be read twice without a copy";
    };
  }
}
