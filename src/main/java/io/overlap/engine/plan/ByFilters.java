package io.overlap.engine.plan;

import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.bloom.KeyTally;
import io.overlap.engine.buckets.Buckets;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterInfo;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of a first side as Bloom filters judge them. It is exact if their members are given. */
record ByFilters(Planner planner, Keep keep, Side first, Filters filters)
    implements ExecutionPlan<Result> {
  @Override
  public String method() {
    return "bloom";
  }

  @Override
  public boolean isExact() {
    return filters.members().isPresent();
  }

  @Override
  public String prefilter() {
    return Filters.NO_PREFILTER;
  }

  @Override
  public long filterBytes() {
    return filters.estimateBytes(planner.run());
  }

  @Override
  public List<Stage> stages() {
    List<Side> sides = Stream.concat(Stream.of(first), filters.members().stream()).toList();
    List<Stage> stages = new ArrayList<>(filters.stages(planner.run(), first));
    long bytes =
        keep == Keep.ABSENT
            ? first.estimatedBytes()
            : first.estimatedBytes() / Filters.KEYS_PER_MATCH;
    Stage keys = Buckets.stage(Selection.union(), sides, bytes);
    Stage last = stages.get(stages.size() - 1);
    if (last.reply() != null) {
      keys = keys.inAtMost(planner.runner().layout(last).tasks());
    } else if (planner
        .runner()
        .mayNeedPasses(
            List.of(first.derived(first.estimatedBytes(), Side.Rereading.COSTLY, first::keys)))) {
      stages.add(Runner.measuring(sides));
    }
    stages.add(keys);
    return stages;
  }

  @Override
  public Outcome<Result> execute() {
    List<Approximation.Built> built = filters.prepare(planner.run());
    return filters
        .members()
        .map(members -> verify(built.get(0), members))
        .orElseGet(() -> probe(built));
  }

  private Outcome<Result> probe(List<Approximation.Built> built) {
    Run run = planner.run();
    KeyTally dropped = KeyTally.open(run, first.read().mostTasks());
    boolean estimates = filters instanceof Filters.ToBuild && built.size() == 1;
    Side left = first;
    for (int i = 0; i < built.size(); i++) {
      Approximation.Built next = built.get(i);
      long bytes = left.estimatedBytes();
      if (keep == Keep.POSSIBLE && filters instanceof Filters.ToBuild of) {
        bytes =
            Math.min(
                bytes, of.sides().get(i).estimatedBytes() + (long) (bytes * next.expectedFpp()));
      }
      left = next.filter().select(left, bytes, keep, estimates ? dropped : null);
    }
    Outcome<Result> distinct = planner.keysAsBytes(Selection.union(), List.of(left)).execute();
    var counted = new CountedResult(run, distinct.result());

    List<FilterInfo> infos = built.stream().map(one -> one.info().get()).toList();
    return new Outcome<>(
        counted,
        () -> {
          Long matches =
              estimates
                  ? trueMatches(infos.get(0).expectedFpp(), counted.size(), dropped.value())
                  : null;
          return distinct
              .figures()
              .get()
              .withBloom(new BloomFigures(infos, matches, null, null), 0);
        });
  }

  /** For each key that failed a filter of the rate p, p / (1 - p) non-members passed it. */
  private @Nullable Long trueMatches(double rate, long kept, long dropped) {
    long passed = keep == Keep.POSSIBLE ? kept : dropped;
    long failed = keep == Keep.POSSIBLE ? dropped : kept;
    return rate < 1
        ? Long.valueOf(Math.max(0, Math.round(passed - failed * rate / (1 - rate))))
        : null;
  }

  // Checks the keys against the real members. A query for present keys first drops those that fail
  // the filter. A query for absent keys checks all, since a key that passes may still be absent.
  private Outcome<Result> verify(Approximation.Built saved, Side members) {
    KeyTally lacking = KeyTally.open(planner.run(), members.read().mostTasks());
    Side held = saved.filter().select(members, members.estimatedBytes(), Keep.POSSIBLE, lacking);
    ExecutionPlan<Result> exact =
        keep == Keep.ABSENT
            ? planner.keysAsBytes(Selection.subtract(), List.of(first, held))
            : planner.keysAsBytes(
                Selection.intersect(2),
                List.of(saved.filter().select(first, first.estimatedBytes(), keep, null), held));
    Outcome<Result> checked = exact.execute();
    return new Outcome<>(
        checked.result(),
        () -> checked.figures().get().withFilter(saved.info().get(), lacking.value()));
  }
}
