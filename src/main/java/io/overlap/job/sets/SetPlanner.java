package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.plan.Filters;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.KeyInheritance;
import io.overlap.kernel.keys.KeyOrder;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterOptions;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.report.FilterWarnings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Has the engine plan a job's set operation: exactly, by filters that it builds, or by a saved one.
 */
public record SetPlanner(Job job, Selection selection) {
  /** {@code isSorted} says whether the keys will be sorted. */
  public ExecutionPlan<Result> planKeys(boolean isSorted) {
    return filters()
        .map(filters -> job.planner().keys(selection, job.sides().get(0), filters))
        .orElseGet(
            () ->
                isSorted
                    ? job.planner().keysToSort(selection, job.sides(), new KeyOrder(job.key()))
                    : job.planner().keys(selection, job.sides()));
  }

  /** Marks the rows of {@code first} whose keys match. */
  ExecutionPlan<RowMarks.Marked> planRows(RowSide first) {
    return filters()
        .map(filters -> job.planner().rows(first, filters))
        .orElseGet(() -> job.planner().rows(selection, first, others()));
  }

  /**
   * The figures of a result that has been computed. It throws if they show that result to be wrong.
   */
  public Figures conclude(ExecutionPlan<?> plan, Outcome<?> outcome) {
    Figures figures = outcome.figures().get();
    if (figures.keysNotInFilter() > 0) {
      throw new UsageException(
          ("The filter lacks about %s of %s, so the answer would not be exact. Add them to"
                  + " the filter, or use intersect or subtract.")
              .formatted(
                  Printable.counted(figures.keysNotInFilter(), "key"),
                  job.sources().get(1).name()));
    }
    if (!plan.isExact()) {
      noteErrorRate(Objects.requireNonNull(figures.bloom()).filters());
    }
    return figures;
  }

  private Optional<Filters> filters() {
    if (job.request().filter() != null) {
      return Optional.of(
          new Filters.Saved(KeyInheritance.openFilter(job), others().stream().findFirst()));
    }
    Optional<FilterOptions> options =
        job.request().isOnBitmap() ? Optional.empty() : job.request().options().approximation();
    if (!selection.needsFirstSide() && !job.request().isOnBitmap()) {
      job.request().checkIsExact();
    }

    return options.map(
        given -> Filters.of(selection, others(), new Approximation(given, job.keyForm())));
  }

  private List<Side> others() {
    return job.sides().stream().skip(1).toList();
  }

  private void noteErrorRate(List<FilterInfo> filters) {
    if (job.request().filter() != null) {
      FilterWarnings.of(filters.get(0)).forEach(job.run()::warn);
    }
    double rate = filters.stream().mapToDouble(FilterInfo::expectedFpp).max().orElseThrow();
    job.run()
        .note(
            (selection.kind() == Selection.Kind.INTERSECT
                    ? "Approximate: the result has every true match, and up to about %s of the other keys."
                    : "Approximate: every key in the result belongs there, and up to about %s of the true"
                        + " result is missing.")
                .formatted(Printable.percent(rate)));
  }
}
