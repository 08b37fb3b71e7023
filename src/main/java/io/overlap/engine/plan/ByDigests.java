package io.overlap.engine.plan;

import io.overlap.engine.Layout;
import io.overlap.engine.Outcome;
import io.overlap.engine.Pass;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.bloom.KeySample;
import io.overlap.engine.rows.EntrySide;
import io.overlap.engine.rows.RowDigests;
import io.overlap.engine.sort.SortedBuckets;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.Picker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.api.java.JavaRDD;

/**
 * Cancels the equal digests of two tables' rows in buckets, reads the rows that are left again, and
 * pairs those as {@link ByCancelling} does.
 */
record ByDigests(Planner planner, List<EntrySide> tables)
    implements ExecutionPlan<JavaRDD<RowBatch>> {
  private static final int ASSUMED_ROW_BYTES = 100;

  @Override
  public boolean isExact() {
    return false;
  }

  @Override
  public List<Stage> stages() {
    List<Stage> stages = new ArrayList<>();
    List<Side> read = new ArrayList<>();
    for (EntrySide table : tables) {
      Side side = table.side();
      if (!side.isRepeatable()) {
        stages.add(
            side.persisting(
                "Persist the rows of input %d, which cannot be read twice"
                    .formatted(read.size() + 1)));
      }
      read.add(side.isRepeatable() ? side : side.asPersisted(side::keys));
    }
    stages.addAll(difference(read, table -> planner.run().spark().emptyRDD()).stages());
    stages.add(pairing(read, Stage.Read.of(read).mostTasks()));
    return stages;
  }

  @Override
  public Outcome<JavaRDD<RowBatch>> execute() {
    Run run = planner.run();
    List<EntrySide> kept = tables.stream().map(table -> table.repeatable(run)).toList();
    List<Side> sides = kept.stream().map(EntrySide::side).toList();
    List<JavaRDD<KeyBatch>> entries = sides.stream().map(Side::keys).toList();
    int oldSplits = entries.get(0).getNumPartitions();
    int splits = oldSplits + entries.get(1).getNumPartitions();
    JavaRDD<Picker<KeyBatch>> pickers =
        Partitions.concat(kept.stream().map(table -> table.pickers().get()).toList());
    var digests = new RowDigests(run);
    Outcome<Result> unequal =
        difference(sides, table -> digests.of(entries.get(table), table * oldSplits)).execute();

    var toRows = Stage.Shuffle.to(Stage.Target.OTHER, 0, splits, splits);
    Pass reply =
        planner.runner().once(Stage.of(Stage.ROW_INDEXES, Stage.Read.ofPartitions(0, 1), toRows));
    var sort = new SortedBuckets(reply, splits);
    JavaRDD<Block> requests =
        run.step(
            "Cancelling equal digests",
            () ->
                unequal
                    .result()
                    .blocks(1, left -> sort.pack(RowDigests.requests(left), RowDigests.TO_ROWS)));
    JavaRDD<KeyBatch> rows = digests.fetch(sort.sort(requests), pickers);
    return new Outcome<>(
        ByCancelling.pair(planner, rows, pairing(sides, splits)), unequal.figures());
  }

  private ExecutionPlan<Result> difference(
      List<Side> sides, IntFunction<JavaRDD<KeyBatch>> digests) {
    List<Side> all = tables.stream().map(EntrySide::side).toList();
    List<Side> sampled = all.stream().filter(Side::hasSample).toList();
    Iterator<KeySample> samples =
        sampled.isEmpty()
            ? Collections.emptyIterator()
            : KeySample.of(planner.run(), sampled).iterator();
    List<Side> shuffled = new ArrayList<>();
    for (Side side : all) {
      int table = shuffled.size();
      long bytes = side.estimatedBytes();
      long rows =
          side.hasSample() ? samples.next().estimatedRows(bytes) : bytes / ASSUMED_ROW_BYTES;
      shuffled.add(
          sides
              .get(table)
              .derived(
                  rows * RowDigests.SHUFFLED_BYTES,
                  Side.Rereading.COSTLY,
                  () -> digests.apply(table)));
    }
    return planner.keysAsBytes(Selection.differenceOfDigests(), shuffled);
  }

  // This stage's tasks are not coalesced: a Spark scan that is not read to its end stays open until
  // its task ends.
  private Stage pairing(List<Side> sides, int splits) {
    long bytes = Side.bytesOf(sides);
    return ByCancelling.pairing(
        planner,
        "Read the rows that have no equal again, shuffle them by key, sort each bucket, and pair them",
        Stage.Read.of(sides).withTasks(splits, splits),
        Layout.partitions(bytes, planner.run().capacity()));
  }
}
