package io.overlap.api;

import io.overlap.job.history.ForgetJob;
import io.overlap.model.Plan;
import io.overlap.model.Report;

/** The removal of some keys from a history, ready to run. Immutable. */
public final class ForgetOperation {
  private final ForgetJob job;

  ForgetOperation(ForgetJob job) {
    this.job = job;
  }

  /**
   * Removes the keys, as Spark jobs, and returns once the history holds no copy of them. {@link
   * Report#count} is the number that were removed, which guards judge before anything is changed.
   * If it throws {@link io.overlap.model.OverlapException}, some batches may have lost their keys
   * already, and running it again removes the others.
   */
  public Report run() {
    return job.run();
  }

  /** What {@link #run} would do. It may sample the keys by a short Spark job; it writes nothing. */
  public Plan explain() {
    return job.explain();
  }
}
