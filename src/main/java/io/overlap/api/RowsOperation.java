package io.overlap.api;

import io.overlap.job.lifecycle.Request;
import io.overlap.job.sets.DatasetDestination;
import io.overlap.job.sets.DedupeJob;
import io.overlap.job.sets.RowsJob;
import io.overlap.model.DedupeOptions;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import java.util.List;

/**
 * A dedupe, or an intersect or subtract whose result is whole rows of its first input with their
 * duplicates. Rows are untouched. A row with a missing key matches nothing. Each method runs it
 * anew, as Spark jobs.
 */
public final class RowsOperation {
  private final RowsJob job;

  RowsOperation(RowsJob job) {
    this.job = job;
  }

  static RowsOperation ofDedupe(Request request, DedupeOptions choice) {
    return new RowsOperation(new DedupeJob(request, choice));
  }

  /** The number of rows in the result. */
  public long count() {
    return writeTo(Output.countOnly()).count();
  }

  /** Writes the rows, by default in the first input's format. A failed run publishes nothing. */
  public Report writeTo(Output output) {
    return job.write(List.of(output));
  }

  /**
   * Writes the rows, and all other rows to {@code rest}. Neither is published before both are
   * whole.
   */
  public Report writeTo(Output output, Output rest) {
    return job.write(List.of(output, rest));
  }

  /**
   * What {@link #writeTo} would do. It lists the inputs and may sample them by a short Spark job;
   * it writes nothing.
   */
  public Plan explain(Output output) {
    return job.explain(output);
  }

  /** Computes the rows, for further work in Spark. The caller must close the result. */
  public DatasetResult toDataset() {
    return toDataset(Output.countOnly());
  }

  /** Internal: a Dataset that obeys the {@code --sort} and {@code --overwrite} of {@code form}. */
  public DatasetResult toDataset(Output form) {
    var dataset = new DatasetDestination(form);
    return new DatasetResult(dataset, job.write(dataset));
  }
}
