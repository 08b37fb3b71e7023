package io.overlap.job.lifecycle;

import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.spark.Run;

/**
 * A planned job.
 *
 * @param method its name in the report
 * @param computation computes the result, and stages it in the job's destinations
 */
public record Work(String method, boolean isExact, Run.Step<Findings> computation) {
  public static Work of(ExecutionPlan<?> plan, Run.Step<Findings> computation) {
    return new Work(plan.method(), plan.isExact(), computation);
  }
}
