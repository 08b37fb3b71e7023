package io.overlap.engine.plan;

import io.overlap.engine.Result;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Tuning;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.rows.EntrySide;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Run;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;

/** Chooses how to compute an operation on some sides. It is the engine's entry point. */
public record Planner(Run run, Tuning tuning) {
  /**
   * Finding the matching keys by bitmaps first is faster if the other sides are this many times as
   * large as the side whose rows are wanted.
   */
  private static final int BITMAP_RATIO = 4;

  /** The distinct keys that {@code selection} keeps. */
  public ExecutionPlan<Result> keys(Selection selection, List<Side> sides) {
    // Bitmaps take passes only over sides that can be read twice.
    return !selection.counts()
            && sides.stream().allMatch(Side::hasValues)
            && (sides.stream().allMatch(Side::isRepeatable) || !runner().mayNeedPasses(sides))
        ? ByBitmaps.of(this, selection, sides)
        : keysAsBytes(selection, sides);
  }

  /**
   * The distinct keys, for a result that will be sorted. If every key is shuffled anyway, that
   * shuffle can do it.
   */
  public ExecutionPlan<Result> keysToSort(Selection selection, List<Side> sides, KeyOrder order) {
    // The start of a file that cannot be split says too little about the range of its keys.
    boolean hasManySplits =
        sides.stream()
            .allMatch(side -> side.rereading() == Side.Rereading.CHEAP && side.hasSample());
    return order.isByBytes()
            && hasManySplits
            && !selection.needsFirstSide()
            && !selection.counts()
            && !runner().mayNeedPasses(sides)
        ? new ByRanges(this, selection, sides)
        : keys(selection, sides);
  }

  /** The distinct keys, by buckets even if they are integers. */
  public ExecutionPlan<Result> keysAsBytes(Selection selection, List<Side> sides) {
    return ByBuckets.of(this, selection, sides);
  }

  /**
   * The distinct keys of {@code first} that pass {@code filters}, or for a subtract those that
   * fail.
   */
  public ExecutionPlan<Result> keys(Selection selection, Side first, Filters filters) {
    return new ByFilters(this, Keep.of(selection.kind()), first, filters);
  }

  /**
   * The rows of {@code first} by whether their key is in every other side or, for a subtract, in
   * any.
   */
  public ExecutionPlan<RowMarks.Marked> rows(
      Selection selection, RowSide first, List<Side> others) {
    RowSide rows = first.repeatable(run);
    List<Side> needed =
        selection.kind() == Selection.Kind.SUBTRACT ? List.of(Side.concat(others)) : others;
    List<Side> all = Stream.concat(Stream.of(rows.side()), needed.stream()).toList();
    boolean byBitmaps =
        all.stream().allMatch(Side::hasValues)
            && Side.bytesOf(others) > BITMAP_RATIO * rows.side().estimatedBytes();
    List<Side> reduced = byBitmaps ? all : needed;
    return reduced.size() == 1
        ? RowsByLookup.of(this, first, rows, reduced.get(0))
        : RowsByLookup.of(
            this, first, rows, reduced, keys(Selection.intersect(reduced.size()), reduced));
  }

  /** The rows of {@code first} by whether their key passes all {@code filters}. */
  public ExecutionPlan<RowMarks.Marked> rows(RowSide first, Filters filters) {
    return new RowsByFilters(this, first, filters);
  }

  /**
   * One of {@code rows} for each key: that at the {@link Selection#lowest} or {@link
   * Selection#highest} position or, if the keys have ranks, rank.
   */
  public ExecutionPlan<RowMarks.Marked> oneRowEach(Selection selection, RowSide rows) {
    return new RowsByPosition(this, selection, rows);
  }

  /** The rows that two tables do not share, paired by key. */
  public ExecutionPlan<JavaRDD<RowBatch>> changes(EntrySide before, EntrySide after) {
    return new ByCancelling(this, List.of(before.side(), after.side()));
  }

  /** The {@link #changes}, unless two different rows happen to have the same digest. */
  public ExecutionPlan<JavaRDD<RowBatch>> changesByDigest(EntrySide before, EntrySide after) {
    return new ByDigests(this, List.of(before, after));
  }

  public Runner runner() {
    return new Runner(run, tuning);
  }
}
