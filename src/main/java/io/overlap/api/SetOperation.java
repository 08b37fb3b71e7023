package io.overlap.api;

import io.overlap.job.lifecycle.Request;
import io.overlap.job.sets.DatasetDestination;
import io.overlap.job.sets.Explanation;
import io.overlap.job.sets.SetJob;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;

/**
 * A set operation that is ready to run. Immutable. Each call of {@link #count}, {@link #writeTo} or
 * {@link #toDataset} runs it anew, as Spark jobs, and throws {@link
 * io.overlap.model.OverlapException} if it fails.
 */
public final class SetOperation {
  private final Request request;
  private final Selection selection;

  SetOperation(Request request, Selection selection) {
    this.request = request;
    this.selection = selection;
  }

  /** The number of keys in the result. */
  public long count() {
    return writeTo(Output.countOnly()).count();
  }

  /** Writes the keys. A run that fails publishes nothing. */
  public Report writeTo(Output output) {
    return SetJob.write(request, selection, output);
  }

  /**
   * What {@link #writeTo} would do. It lists the inputs and may sample them by a short Spark job;
   * it writes nothing.
   */
  public Plan explain(Output output) {
    return Explanation.ofKeys(request, selection, output);
  }

  /**
   * Computes the keys, a column for each of the key's, for further work in Spark. The caller must
   * close the result.
   */
  public DatasetResult toDataset() {
    var dataset = new DatasetDestination();
    return new DatasetResult(dataset, SetJob.write(request, selection, dataset));
  }

  /** The same intersect or subtract for whole rows of its first input. It runs nothing yet. */
  public RowsOperation rows() {
    return new RowsOperation(request, selection);
  }
}
