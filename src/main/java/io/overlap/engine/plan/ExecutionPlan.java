package io.overlap.engine.plan;

import io.overlap.engine.Outcome;

/**
 * How an operation will be computed. It is a value: making it read at most a sample of the sides.
 */
public interface ExecutionPlan<T> {
  /** What {@link #execute} will do, and about what it will take. It may read a sample. */
  Outline outline();

  /** {@code buckets}, {@code bitmap} or {@code bloom}. */
  String method();

  default boolean isExact() {
    return true;
  }

  /** Runs the Spark jobs that must come first, such as those that build filters. */
  Outcome<T> execute();
}
