package io.overlap.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.spark.rows.Seqs;
import io.overlap.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;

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
    spark.conf().set(SetStrategy.ENABLED, false);
    Dataset<?> without = spark.sql(query);
    List<String> expected = sortedRows(without);
    spark.conf().set(SetStrategy.ENABLED, true);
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
    return Cleanup.operators(frame.queryExecution().executedPlan())
        .map(exec -> (Operator) exec.productElement(0))
        .toList();
  }
}
