package io.overlap.engine;

import io.overlap.model.Report.BucketFigures;
import io.overlap.spark.task.Meter;
import java.io.Serializable;
import java.util.List;

/** How the reducing of one bucket went. */
public final class BucketOutcome implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int depth;
  private final long peakBytes;

  /** The depth is the most times that a key was split on disk. */
  public BucketOutcome(int depth, long peakBytes) {
    this.depth = depth;
    this.peakBytes = peakBytes;
  }

  /** Tells {@code meter} of this outcome, and returns it. */
  public BucketOutcome toldTo(Meter meter) {
    meter.reduced(depth, peakBytes);
    return this;
  }

  /** The report's figures for so many buckets, of which {@code all} were reduced. */
  public static BucketFigures figures(int buckets, long memoryBytes, List<BucketOutcome> all) {
    return new BucketFigures(
        buckets,
        memoryBytes,
        (int) all.stream().filter(outcome -> outcome.depth > 0).count(),
        all.stream().mapToInt(outcome -> outcome.depth).max().orElse(0),
        all.stream().mapToLong(outcome -> outcome.peakBytes).max().orElse(0));
  }
}
