package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import java.util.List;
import org.apache.spark.sql.Dataset;

/** Internal: what the plug-in takes of a query, and why it leaves the rest to Spark. */
public final class QueryExplanation {
  private QueryExplanation() {}

  /** A line for each operator. It plans the query anew, and runs none of it. */
  public static String of(Dataset<?> query) {
    var state = query.sparkSession().sessionState();
    if (Seqs.stream(state.planner().extraPlanningStrategies())
        .noneMatch(SetStrategy.class::isInstance)) {
      return "The plug-in is not in this session. Name %s in spark.sql.extensions before the session starts."
          .formatted(OverlapExtensions.class.getName());
    }
    if (!Settings.isEnabledIn(state.conf())) {
      return "The plug-in is off, since %s is false.".formatted(Settings.ENABLED);
    }
    if (query.isStreaming()) {
      return "The plug-in leaves streaming queries to Spark.";
    }
    List<String> lines = Decisions.during(() -> query.alias("q").queryExecution().executedPlan());
    return lines.isEmpty()
        ? "The query has no operator that the plug-in could take."
        : String.join("\n", lines);
  }
}
