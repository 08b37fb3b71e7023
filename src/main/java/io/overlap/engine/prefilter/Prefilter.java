package io.overlap.engine.prefilter;

import io.overlap.engine.Pass;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.bloom.BroadcastFilter;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.roundtrip.HashedSide;
import io.overlap.engine.roundtrip.RoundTrip;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.PrefilterFigures;
import io.overlap.model.PrefilterMode;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import io.overlap.spark.ScratchDisk;
import io.overlap.spark.shuffle.BlockShuffle;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** A {@link PrefilterPlan} carried out: its sides, less the keys that cannot match. */
public final class Prefilter {
  private final PrefilterPlan plan;
  private final @Nullable BroadcastFilter filter;
  private final int memberSide;
  private final PrefilterFigures figures;
  private final double sharePassing;

  /**
   * The side that was shuffled first.
   *
   * @param blocks the output of its shuffle
   * @param rest the prefilter for all other sides
   */
  public record Narrowed(int side, JavaRDD<Block> blocks, Prefilter rest) {}

  private Prefilter(
      PrefilterPlan plan,
      @Nullable BroadcastFilter filter,
      int memberSide,
      PrefilterFigures figures,
      double sharePassing) {
    this.plan = plan;
    this.filter = filter;
    this.memberSide = memberSide;
    this.figures = figures;
    this.sharePassing = sharePassing;
  }

  /**
   * Carries out {@code plan}: it compares fingerprints, builds a Bloom filter, or does neither. The
   * filter is broadcast unless most of the sample passes it.
   */
  public static Prefilter build(Run run, PrefilterPlan plan) {
    if (plan.persistsMembers()) {
      return build(run, plan.withPersistedMembers(run));
    }
    if (plan.usesFingerprints()) {
      return byFingerprints(run, plan);
    }

    if (plan.objection().isPresent()) {
      return none(plan, plan.objection().get());
    }
    FilterShard built =
        collect(run, plan.firstFilterStage(), plan.members(), plan.firstFilterBytes());
    long probedBytes = plan.costs().probedBytes();
    double share =
        plan.ofProbed()
            .map(sample -> sample.sharePassing(built))
            .orElse(Math.min(1, (double) plan.members().estimatedBytes() / (probedBytes + 1)));
    String finding =
        plan.ofProbed().isEmpty()
            ? "%s can be spared most of the shuffle".formatted(Sizes.format(probedBytes))
            : "%s of a sample passed a filter of input %d"
                .formatted(Printable.percent(share), plan.memberSide() + 1);
    boolean isForced = plan.mode() == PrefilterMode.ON;
    if (!isForced && plan.ofProbed().isPresent() && !plan.costs().paysOnceBuilt(share)) {
      return none(plan, "the inputs mostly overlap: " + finding);
    }
    var figures =
        new PrefilterFigures(
            true,
            "broadcast",
            isForced ? "--prefilter on was given" : finding,
            built.shape().bytes());
    return new Prefilter(
        plan, BroadcastFilter.of(run, List.of(built)), plan.memberSide(), figures, share);
  }

  /** The keys of each side that may matter, with the most bytes that they are known to take. */
  public List<Side> sides() {
    return IntStream.range(0, plan.sides().size()).mapToObj(this::side).toList();
  }

  /**
   * Whether what is left could pass the limit on scratch disk. Measure it only if the user has set
   * that limit; otherwise trust the sample.
   */
  public boolean mayNeedPasses(Runner runner) {
    ScratchDisk scratch = runner.run().scratch();
    return runner.mayNeedPasses(sides())
        && (scratch.isLimitGiven() || estimatedShuffleBytes() > scratch.shuffleRoomBytes());
  }

  /** For planning buckets. */
  public long estimatedShuffleBytes() {
    return filter == null
        ? Side.bytesOf(plan.sides())
        : plan.costs().shuffledBytes(Math.max(PrefilterPlan.LEAST_SHARE, sharePassing));
  }

  /** One of the {@link #sides}. */
  public Side side(int index) {
    Side side = plan.sides().get(index);
    return filter == null || index == memberSide
        ? side
        : side.derived(
            side.estimatedBytes(),
            side.rereading(),
            () -> filter.select(side.keys(), Keep.POSSIBLE));
  }

  /**
   * If the plan says so, shuffles the first probing side now. Every key of an intersection is among
   * those shuffled, so a second filter, built from the shuffle's output, thins out all other sides.
   */
  public Optional<Narrowed> narrow(
      Pass pass,
      BiFunction<Integer, JavaRDD<KeyBatch>, JavaRDD<Block>> pack,
      Function<JavaRDD<Block>, JavaRDD<KeyBatch>> unpack) {
    if (!plan.narrows(filter != null)) {
      return Optional.empty();
    }
    Run run = pass.run();
    int side = plan.order().get(1);
    var rows = new PartitionSum(run);
    var bytes = new PartitionSum(run);
    JavaRDD<Block> packed = pack.apply(side, rows.over(pass.keys(side(side)), KeyBatch::size));
    JavaRDD<Block> shuffled = pass.shuffle(bytes.over(packed, Block::streamBytes));
    run.step("Filtering input " + (side + 1), () -> BlockShuffle.write(shuffled));

    return Optional.of(
        new Narrowed(
            side,
            shuffled,
            second(run, side, unpack.apply(shuffled), rows.value(), bytes.value())));
  }

  public PrefilterFigures figures() {
    return figures;
  }

  private Prefilter second(Run run, int side, JavaRDD<KeyBatch> survivors, long rows, long bytes) {
    long keys = filter == null ? rows : Math.min(rows, 2 * plan.memberRows());
    long roomBytes = plan.room().less(figures.filterBytes()).wholeBytes();
    boolean pays =
        bytes < 2 * plan.bytesAfterSurvivors()
            && PrefilterCosts.leastFilterBytes(keys) <= roomBytes;
    if (!pays && plan.mode() != PrefilterMode.ON) {
      return this;
    }
    FilterShard built =
        collect(
            run,
            plan.secondFilterStage(),
            new Side(bytes, Side.Rereading.UNORDERED, () -> survivors)
                .withRead(() -> Stage.Read.ofPartitions(bytes, survivors.getNumPartitions())),
            Math.min(
                PrefilterCosts.filterBytes(keys, bytes, plan.bytesAfterSurvivors()), roomBytes));
    String reason =
        filter == null ? "input %d is much the smaller".formatted(side + 1) : figures.reason();
    var both =
        new PrefilterFigures(
            true, "broadcast", reason, figures.filterBytes() + built.shape().bytes());
    return new Prefilter(plan, BroadcastFilter.of(run, List.of(built)), side, both, sharePassing);
  }

  private static Prefilter byFingerprints(Run run, PrefilterPlan plan) {
    List<HashedSide> sides =
        plan.hashedSides().stream()
            .map(planned -> HashedSide.inOrder(run, planned.side(), planned.rows()))
            .toList();
    RoundTrip trip = plan.fingerprints(run, sides).compare(run, sides, run.newAccumulator());
    double share = trip.yesShare();
    PrefilterPlan left = plan;
    for (int index = 0; index < sides.size(); index++) {
      left = left.with(index, trip.select(index, true, (hashes, count) -> {}));
    }
    String reason =
        "%s of the keys passed by their fingerprints, which were compared as %s"
            .formatted(Printable.percent(share), plan.whyNoBroadcast());
    return new Prefilter(
        left, null, plan.memberSide(), new PrefilterFigures(true, "fingerprints", reason, 0), 1);
  }

  private static Prefilter none(PrefilterPlan plan, String reason) {
    return new Prefilter(
        plan, null, plan.memberSide(), new PrefilterFigures(false, null, reason, 0), 1);
  }

  private static FilterShard collect(Run run, String stage, Side members, long bytes) {
    FilterShape shape = FilterShape.ofOneWordBlocks(bytes, run.filterSeed());
    return run.step(
        "Building the prefilter", () -> BroadcastFilter.collect(run, stage, members, shape).get(0));
  }
}
