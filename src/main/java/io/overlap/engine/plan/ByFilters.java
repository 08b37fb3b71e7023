package io.overlap.engine.plan;

import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.bloom.KeyTally;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterInfo;
import io.overlap.spark.Run;
import java.util.List;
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
  public Outline outline() {
    long bytes = first.estimatedBytes() + Side.bytesOf(filters.members().stream().toList());
    String reduce =
        isExact()
            ? "Check each bucket against the filter's members"
            : "Reduce each bucket in a hash set";
    return withFilters(
        planner,
        first,
        filters,
        new Outline(
            List.of("Shuffle the keys that are left to buckets by hash", reduce),
            planner.buckets(bytes),
            Outline.IS_A_FILTER,
            0,
            bytes));
  }

  /**
   * {@code later}, after the filters are ready and probed. Those too large to broadcast have the
   * hash of every key shuffled to their shards, which is taken to be a third of its size.
   */
  static Outline withFilters(Planner planner, Side first, Filters filters, Outline later) {
    long filterBytes = filters.estimateBytes(planner.run());
    boolean isSharded = filterBytes > FilterRoom.of(planner.run()).broadcastBytes();
    List<Side> others =
        filters instanceof Filters.ToBuild built
            ? built.sides()
            : filters.members().stream().toList();
    long routedBytes = isSharded ? (first.estimatedBytes() + Side.bytesOf(others)) / 3 : 0;
    String probe =
        isSharded
            ? "Shuffle the hashes of input 1 to the filter's shards, and get a bit back for each"
            : "Broadcast, and probe with the keys of input 1";
    return later.afterFilters(List.of(filters.step(), probe), routedBytes, filterBytes);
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
    KeyTally dropped = KeyTally.open(run);
    boolean estimates = filters instanceof Filters.ToBuild && built.size() == 1;
    Side left = first;
    for (int i = 0; i < built.size(); i++) {
      Approximation.Built next = built.get(i);
      long bytes = left.estimatedBytes();
      if (keep == Keep.POSSIBLE && filters instanceof Filters.ToBuild of) {
        bytes =
            Math.min(
                bytes,
                of.sides().get(i).estimatedBytes() + (long) (bytes * next.info().expectedFpp()));
      }
      left = next.filter().select(left, bytes, keep, estimates ? dropped : null);
    }
    Outcome<Result> distinct = planner.keysAsBytes(Selection.union(), List.of(left)).execute();
    var counted = new CountedResult(run, distinct.result());

    List<FilterInfo> infos = built.stream().map(Approximation.Built::info).toList();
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

  // A key that passed may still be absent, so only a query for hits can drop any before the check.
  private Outcome<Result> verify(Approximation.Built saved, Side members) {
    KeyTally lacking = KeyTally.open(planner.run());
    Side held = saved.filter().select(members, members.estimatedBytes(), Keep.POSSIBLE, lacking);
    ExecutionPlan<Result> exact =
        keep == Keep.ABSENT
            ? planner.keysAsBytes(Selection.subtract(), List.of(first, held))
            : planner.keysAsBytes(
                Selection.intersect(2),
                List.of(saved.filter().select(first, first.estimatedBytes(), keep, null), held));
    Outcome<Result> checked = exact.execute();
    return new Outcome<>(
        checked.result(), () -> checked.figures().get().withFilter(saved.info(), lacking.value()));
  }
}
