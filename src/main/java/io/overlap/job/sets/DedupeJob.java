package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.input.OrderBy;
import io.overlap.input.PairedColumns;
import io.overlap.input.Source;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.DedupeOptions;
import io.overlap.model.KeptRow;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One whole row for each key of all inputs, and every row whose key is missing. */
public record DedupeJob(Request request, DedupeOptions choice) implements RowsJob {
  @Override
  public void prepare(Job job) {
    choice.orderBy().ifPresent(values -> OrderBy.apply(job.run(), job.sources(), values));
  }

  @Override
  public List<Source> rowSources(Job job) {
    return job.sources();
  }

  @Override
  public List<Rows> typedRows(Job job) {
    return PairedColumns.inOrderOfFirst(job.sources());
  }

  @Override
  public ExecutionPlan<RowMarks.Marked> plan(Job job, IntFunction<Rows> rows, boolean needsKeys) {
    job.request().checkIsExact();
    List<RowSide> sides =
        IntStream.range(0, job.scans().size())
            .mapToObj(
                input ->
                    InputRows.side(job, job.scans().get(input), () -> rows.apply(input), needsKeys))
            .toList();
    return job.planner().oneRowEach(selection(), RowSide.concat(sides));
  }

  @Override
  public boolean keepsMarkedRows() {
    return true;
  }

  @Override
  public Figures conclude(Job job, ExecutionPlan<?> plan, Outcome<?> outcome, long count) {
    Figures figures = outcome.figures().get();
    OrderBy.check(job.sources());
    job.scans().forEach(scan -> InputRows.warnOfKeptMissingKeys(job, scan));
    return figures;
  }

  @Override
  public String wayToBitmap() {
    return "Use union.";
  }

  private Selection selection() {
    Selection end = choice.kept() == KeptRow.FIRST ? Selection.lowest() : Selection.highest();
    return choice.orderBy().isPresent() ? end.byRank() : end;
  }
}
