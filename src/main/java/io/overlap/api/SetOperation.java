package io.overlap.api;

import io.overlap.job.lifecycle.Request;
import io.overlap.job.sets.DatasetDestination;
import io.overlap.job.sets.MatchingRowsJob;
import io.overlap.job.sets.ResultJob;
import io.overlap.job.sets.SetJob;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;

/**
 * A set operation that is ready to run. Immutable. Each call of {@link #count}, {@link #writeTo} or
 * {@link #toDataset} runs it anew, as Spark jobs, and throws {@link
 * io.overlap.model.OverlapException} if it fails.
 */
public final class SetOperation {
  private final ResultJob job;

  SetOperation(Request request, Selection selection) {
    this(new SetJob(request, selection));
  }

  SetOperation(ResultJob job) {
    this.job = job;
  }

  /** The size of the result, as {@link Report#count} gives it. */
  public long count() {
    return writeTo(Output.countOnly()).count();
  }

  /** Writes the result. A run that fails publishes nothing. */
  public Report writeTo(Output output) {
    return job.write(output);
  }

  /**
   * What {@link #writeTo} would do. It lists the inputs and may sample them by a short Spark job;
   * it writes nothing.
   */
  public Plan explain(Output output) {
    return job.explain(output);
  }

  /**
   * Computes the result, with the columns that {@link #writeTo} would write, for further work in
   * Spark. The caller must close the result.
   */
  public DatasetResult toDataset() {
    return toDataset(Output.countOnly());
  }

  /** Internal: a Dataset that obeys the {@code --sort} and {@code --overwrite} of {@code form}. */
  public DatasetResult toDataset(Output form) {
    var dataset = new DatasetDestination(form);
    return new DatasetResult(dataset, job.write(dataset));
  }

  /** Makes an intersect or subtract give whole rows of its first input. It runs nothing yet. */
  public RowsOperation rows() {
    if (!(job instanceof SetJob sets) || !sets.selection().needsFirstSide()) {
      throw new UsageException(job.request().operation() + " gives keys only, not rows.");
    }
    if (sets.selection().repeatsKeys()) {
      throw new UsageException(
          "--rows already keeps every duplicate of the first input. Leave out it or --all.");
    }
    return new RowsOperation(new MatchingRowsJob(sets.request(), sets.selection()));
  }

  /**
   * Makes an intersect or subtract give each key as often as SQL's {@code INTERSECT ALL} or {@code
   * EXCEPT ALL} does. It runs nothing yet.
   */
  public SetOperation all() {
    if (!(job instanceof SetJob sets)) {
      throw new UsageException("Only intersect and subtract take --all.");
    }
    return new SetOperation(sets.withAllCopies());
  }
}
