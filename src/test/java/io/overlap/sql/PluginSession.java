package io.overlap.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.exec.ReduceExec;
import io.overlap.sql.task.Operator;
import io.overlap.testing.TestSpark;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** A new session with the plug-in, on the tests' Spark. It broadcasts no join unless told to. */
public final class PluginSession {
  public static final String BROADCAST_BYTES = "spark.sql.autoBroadcastJoinThreshold";

  public final SparkSession spark;

  public PluginSession() {
    SparkSession shared = TestSpark.session();
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    spark = SparkSession.builder().withExtensions(new OverlapExtensions()).getOrCreate();
    SparkSession.setActiveSession(shared);
    SparkSession.setDefaultSession(shared);
    spark.conf().set(BROADCAST_BYTES, -1);
  }

  /** The operators that ran {@code query}, after checking that it gives Spark's own rows. */
  public List<Operator> agreesWithSpark(String query) {
    spark.conf().set(Settings.ENABLED, false);
    Dataset<?> without = spark.sql(query);
    List<String> expected = sortedRows(without);
    spark.conf().set(Settings.ENABLED, true);
    Dataset<?> with = spark.sql(query);

    assertThat(sortedRows(with)).as(query).isEqualTo(expected);
    assertThat(operators(without)).isEmpty();
    return operators(with);
  }

  /** As Spark's golden files write them, which tells a negative zero from zero. */
  public static List<String> sortedRows(Dataset<?> frame) {
    SparkPlan plan = frame.queryExecution().executedPlan();
    return SQLExecution.withSQLConfPropagated(
        plan.session(), () -> Seqs.stream(HiveResult.hiveResultString(plan)).sorted().toList());
  }

  public static List<Operator> operators(Dataset<?> frame) {
    return nodes(frame, ReduceExec.class).stream().map(ReduceExec::operator).toList();
  }

  /**
   * The nodes of a type in the frame's latest plan and subqueries, except in cached plans and
   * reused exchanges.
   */
  public static <T> List<T> nodes(Dataset<?> frame, Class<T> type) {
    return nodes(frame.queryExecution().executedPlan())
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  private static Stream<SparkPlan> nodes(SparkPlan plan) {
    Stream<SparkPlan> below;
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      below = Stream.of(adaptive.executedPlan());
    } else if (plan instanceof QueryStageExec stage) {
      below = Stream.of(stage.plan());
    } else {
      below = Stream.concat(Seqs.stream(plan.children()), Seqs.stream(plan.subqueries()));
    }
    return Stream.concat(Stream.of(plan), below.flatMap(PluginSession::nodes));
  }
}
