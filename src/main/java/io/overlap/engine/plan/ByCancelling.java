package io.overlap.engine.plan;

import io.overlap.engine.CountedEntries;
import io.overlap.engine.Outcome;
import io.overlap.engine.Pass;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.rows.RowChanges;
import io.overlap.engine.sort.SortedBuckets;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Cancels the equal rows of two sides in buckets, and then brings the others of each key together.
 */
record ByCancelling(Planner planner, List<Side> sides) implements ExecutionPlan<JavaRDD<RowBatch>> {
  // Tables mostly agree. If these do not, a bucket's sort spills.
  private static final int ROWS_PER_CHANGE = 8;

  @Override
  public List<Stage> stages() {
    List<Stage> stages = new ArrayList<>(difference().stages());
    stages.add(pairing(planner.runner().layout(stages.get(stages.size() - 1)).partitions()));
    return stages;
  }

  @Override
  public Outcome<JavaRDD<RowBatch>> execute() {
    Outcome<Result> unequal = difference().execute();
    Run run = planner.run();
    int copies = 1 + run.scratch().waitingCopies();
    JavaRDD<KeyBatch> entries =
        CountedEntries.of(
            run.step("Cancelling equal rows", () -> unequal.result().whole(copies).keys()));
    return new Outcome<>(
        pair(planner, entries, pairing(entries.getNumPartitions())), unequal.figures());
  }

  /** The changes that {@link CountedEntries} amount to, by the stage of {@link #pairing}. */
  static JavaRDD<RowBatch> pair(Planner planner, JavaRDD<KeyBatch> entries, Stage pairing) {
    Run run = planner.run();
    run.scratch().checkRoomFor(entries, KeyBatch::lineBytes, 1 + run.scratch().waitingCopies());
    Pass pass = planner.runner().once(pairing);
    int count = pass.layout().partitions();
    return RowChanges.pair(
        new SortedBuckets(pass, count)
            .sort(
                Partitions.coalesceInOrder(entries, pass.layout().tasks()),
                RowChanges.byKey(run.hashSeed(), count)));
  }

  /**
   * The last stage, for tables that would fill so many {@code buckets}, and take all of {@code
   * read}.
   */
  static Stage pairing(Planner planner, String name, Stage.Read read, int buckets) {
    int best =
        Math.max(buckets / ROWS_PER_CHANGE, Math.min(buckets, planner.run().capacity().cores()));
    return Stage.of(
        name,
        read,
        new Stage.Shuffle(
            Stage.Target.OTHER, read.bytes() / ROWS_PER_CHANGE, read.bytes(), 1, best));
  }

  private ExecutionPlan<Result> difference() {
    return planner.keysAsBytes(Selection.difference(), sides);
  }

  private Stage pairing(int buckets) {
    return pairing(
        planner,
        "Shuffle the rows that have no equal by key, sort each bucket, and pair them",
        new Stage.Read(List.of(), Side.bytesOf(sides), 1, buckets),
        buckets);
  }
}
