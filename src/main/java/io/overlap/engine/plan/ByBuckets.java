package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Passes;
import io.overlap.engine.RepeatedKeys;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.buckets.BucketPlan;
import io.overlap.engine.buckets.Buckets;
import io.overlap.engine.prefilter.Prefilter;
import io.overlap.engine.prefilter.PrefilterPlan;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.PrefilterFigures;
import io.overlap.spark.Run;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** The exact answer for keys of any type, by hash-partitioned buckets. */
record ByBuckets(
    Planner planner, Selection selection, List<Side> sides, Optional<PrefilterPlan> prefilter)
    implements ExecutionPlan<Result> {
  static ByBuckets of(Planner planner, Selection selection, List<Side> sides) {
    return new ByBuckets(
        planner,
        selection,
        sides,
        selection.needsFirstSide()
            ? Optional.of(
                PrefilterPlan.of(
                    planner.run(), planner.tuning().prefilter(), selection.kind(), sides))
            : Optional.empty());
  }

  @Override
  public String method() {
    return "buckets";
  }

  @Override
  public Outline outline() {

    List<String> steps =
        selection.counts()
            ? List.of(
                "Combine frequent keys, and shuffle the keys to buckets by hash",
                "Count each bucket's keys in a hash table")
            : List.of("Shuffle the keys to buckets by hash", "Reduce each bucket in a hash set");
    if (prefilter.isEmpty()) {
      return ofAllKeys(planner, sides, steps);
    }

    return Outline.of(planner, prefilter.get(), Outline::input, steps, Side.bytesOf(sides));
  }

  static Outline ofAllKeys(Planner planner, List<Side> sides, List<String> steps) {
    long bytes = Side.bytesOf(sides);

    return new Outline(steps, planner.buckets(bytes), "none: every key is needed", bytes, bytes);
  }

  @Override
  public Outcome<Result> execute() {
    Run run = planner.run();
    Prefilter filter =
        prefilter.map(plan -> Prefilter.build(run, plan, side -> false)).orElse(null);
    if (filter == null ? Passes.mayBeNeeded(run, sides) : filter.mayNeedPasses(run)) {
      return filter == null ? inPasses(sides, null) : inPasses(filter.sides(), filter.figures());
    }
    if (filter == null) {
      var buckets = new Buckets(run, planner.buckets(Side.bytesOf(sides)), selection);
      return outcome(buckets.select(sides.stream().map(Side::keys).toList()), buckets, null);
    }

    BucketPlan sizes = planner.buckets(filter.estimatedShuffleBytes());
    var buckets = new Buckets(run, sizes, selection);
    Prefilter.Narrowed first =
        filter.narrow(run, sizes.buckets(), buckets::pack, buckets::unpack).orElse(null);
    if (first == null) {
      List<JavaRDD<KeyBatch>> keys =
          IntStream.range(0, sides.size()).mapToObj(filter::keysOf).toList();
      return outcome(buckets.select(keys), buckets, filter.figures());
    }
    List<JavaRDD<Block>> others =
        IntStream.range(0, sides.size())
            .filter(side -> side != first.side())
            .mapToObj(side -> buckets.pack(side, first.rest().keysOf(side)))
            .toList();
    return outcome(
        buckets.reduce(first.blocks(), buckets.shuffle(others)), buckets, first.rest().figures());
  }

  private Outcome<Result> inPasses(List<Side> left, @Nullable PrefilterFigures figures) {
    Run run = planner.run();
    List<JavaRDD<KeyBatch>> keys = left.stream().map(side -> side.repeatable(run).keys()).toList();
    return ResultInPasses.of(
        run,
        selection,
        Buckets.measure(run, selection, keys),
        pass -> {
          var buckets = new Buckets(run, planner.buckets(pass.bytes()), selection);
          return outcome(
              buckets.select(keys.stream().map(pass::coalesced).toList()), buckets, figures);
        });
  }

  private Outcome<Result> outcome(
      JavaRDD<KeyBatch> keys, Buckets buckets, @Nullable PrefilterFigures prefilter) {
    Result result = selection.repeatsKeys() ? new RepeatedKeys(keys) : () -> keys;
    return new Outcome<>(result, () -> Figures.of(buckets.figures(), prefilter));
  }
}
