package io.overlap.api;

import io.overlap.job.compare.CompareJob;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.sets.Explanation;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.CompareOptions;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;

/**
 * A comparison that is ready to run. Each run is made anew, as Spark jobs, and throws {@link
 * io.overlap.model.OverlapException} if it fails. The result that guards judge and {@link
 * Report#count} gives is the keys that are absent from at least one input.
 */
public final class CompareOperation {
  private final Request request;
  private final CompareOptions options;

  CompareOperation(Request request, CompareOptions options) {
    this.request = request;
    this.options = options;
  }

  /** A copy with these names, samples and page in place of {@link CompareOptions#defaults}. */
  public CompareOperation with(CompareOptions chosen) {
    return new CompareOperation(request, chosen);
  }

  /** Counts every region. The figures are in {@link Report#comparison}. */
  public Report run() {
    return new CompareJob(request, options).count();
  }

  /**
   * Counts every region, and writes each region's keys below a folder: {@code region=A}, {@code
   * region=A+B} and so on. A run that fails publishes nothing.
   */
  public Report writeTo(Output folder) {
    return new CompareJob(request, options).writeRegions(folder);
  }

  /**
   * What {@link #writeTo} would do, or {@link #run} for {@link Output#countOnly}. It lists the
   * inputs and may sample them by a short Spark job; it writes nothing.
   */
  public Plan explain(Output output) {
    return Explanation.ofKeys(request, Selection.regions(), output);
  }
}
