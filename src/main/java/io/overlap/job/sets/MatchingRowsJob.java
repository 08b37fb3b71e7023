package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.input.Source;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.keys.Selection;
import java.util.List;
import java.util.function.IntFunction;

/**
 * An intersect or subtract with {@code --rows}: rows of the first input, by their keys' matches.
 */
public record MatchingRowsJob(Request request, Selection selection) implements RowsJob {
  @Override
  public List<Source> rowSources(Job job) {
    return job.sources().subList(0, 1);
  }

  @Override
  public List<Rows> typedRows(Job job) {
    return List.of(job.sources().get(0).rowsInPathOrder());
  }

  @Override
  public ExecutionPlan<RowMarks.Marked> plan(Job job, IntFunction<Rows> rows, boolean needsKeys) {
    return new SetPlanner(job, selection)
        .planRows(InputRows.side(job, job.scans().get(0), () -> rows.apply(0), needsKeys));
  }

  @Override
  public boolean keepsMarkedRows() {
    return selection.kind() != Selection.Kind.SUBTRACT;
  }

  @Override
  public Figures conclude(Job job, ExecutionPlan<?> plan, Outcome<?> outcome, long count) {
    Figures figures = new SetPlanner(job, selection).conclude(plan, outcome);
    if (keepsMarkedRows()) {
      SpellingHints.warn(job, selection, count);
    } else {
      SpellingHints.warn(job, selection, count - InputFindings.keylessRows(job.scans().get(0)));
      InputRows.warnOfKeptMissingKeys(job, job.scans().get(0));
    }
    return figures;
  }

  @Override
  public String wayToBitmap() {
    return "Leave out --rows.";
  }
}
