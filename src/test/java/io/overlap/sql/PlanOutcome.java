package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.RandomPlan.View;
import io.overlap.sql.task.Operator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * What one run of a random plan gave.
 *
 * @param error the class of the error, or empty if the plan ran
 * @param details the executed plan, or the stack trace
 */
record PlanOutcome(
    List<String> rows, String error, long filesRead, List<Operator> operators, Object details) {

  static PlanOutcome of(SparkSession spark, RandomPlan plan) {
    plan.settings().forEach(spark.conf()::set);
    List<Dataset<Row>> cached = new ArrayList<>();
    try {
      for (View view : plan.views()) {
        Dataset<Row> frame = spark.sql(view.query());
        if (view.isCached()) {
          cached.add(frame.cache());
        } else {
          frame = frame.dropDuplicates(view.key().toArray(String[]::new));
        }
        frame.createOrReplaceTempView(view.name());
      }
      return collect(spark.sql(plan.query()), plan);
    } catch (Exception | AssertionError failure) {
      return new PlanOutcome(
          List.of(), errorClass(failure), 0, List.of(), ExceptionUtils.getStackTrace(failure));
    } finally {
      cached.forEach(frame -> frame.unpersist(true));
      // Replacing a view would analyze the old one again, against the next plan's views.
      plan.views().forEach(view -> spark.sessionState().catalog().dropTempView(view.name()));
    }
  }

  boolean failed() {
    return !error.isEmpty();
  }

  boolean hasAnswerOf(PlanOutcome other) {
    return rows.equals(other.rows) && error.equals(other.error);
  }

  private static PlanOutcome collect(Dataset<Row> frame, RandomPlan plan) {
    // The two zeros are one key, and either may stand for it.
    Stream<String> rows =
        frame.collectAsList().stream().map(row -> row.json().replace("-0.0", "0.0"));
    SparkPlan executed = frame.queryExecution().executedPlan();
    return new PlanOutcome(
        (plan.sorted() ? rows : rows.sorted()).toList(),
        "",
        filesRead(executed, Collections.newSetFromMap(new IdentityHashMap<>())),
        PluginSession.operators(frame),
        executed);
  }

  /** The error class of the innermost cause that has one, since Spark wraps a stage's error. */
  @SuppressWarnings("deprecation") // Spark 3.5 has no getCondition.
  private static String errorClass(Throwable failure) {
    String name = ExceptionUtils.getRootCause(failure).getClass().getName();
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof SparkThrowable known && known.getErrorClass() != null) {
        name = known.getErrorClass();
      }
    }
    return name;
  }

  /** A scan counts once, however many exchanges, subqueries and caches reuse it. */
  private static long filesRead(SparkPlan node, Set<SparkPlan> seen) {
    if (!seen.add(node)) {
      return 0;
    }
    long files = node instanceof FileSourceScanExec ? node.longMetric("numFiles").value() : 0;
    for (SparkPlan input : inputs(node)) {
      files += filesRead(input, seen);
    }
    return files;
  }

  private static List<SparkPlan> inputs(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return List.of(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return List.of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return List.of(reused.child());
    } else if (node instanceof ReusedSubqueryExec reused) {
      return List.of(reused.child());
    } else if (node instanceof InMemoryTableScanExec scan) {
      return List.of(scan.relation().cachedPlan());
    }
    return Stream.concat(Seqs.stream(node.children()), Seqs.stream(node.subqueries())).toList();
  }
}
