package io.overlap.engine.plan;

import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowPositions;
import io.overlap.engine.rows.RowSide;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;

/**
 * Marks one row for each key, and each row whose key is missing. The selection says which rank or
 * position wins.
 */
record RowsByPosition(Planner planner, Selection selection, RowSide original)
    implements ExecutionPlan<RowMarks.Marked> {
  @Override
  public List<Stage> stages() {
    return RowsByLookup.between(original, positions(original.side()::keys).stages());
  }

  @Override
  public Outcome<RowMarks.Marked> execute() {
    var marks = new RowMarks(planner.run(), original.repeatable(planner.run()));
    Outcome<Result> kept = positions(() -> RowPositions.of(marks.numberedRows())).execute();
    return new Outcome<>(marks.apply(kept.result().blocks(1, RowPositions::marks)), kept.figures());
  }

  private ExecutionPlan<Result> positions(Supplier<JavaRDD<KeyBatch>> keys) {
    Side side = original.side();
    return planner.keysAsBytes(
        selection,
        List.of(
            side.derived(side.estimatedBytes(), Side.Rereading.COSTLY, keys).inOwnPartitions()));
  }
}
