package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapElements;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ExternalRDD;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Which plans depend on how rows are partitioned or ordered. The engine orders its rows in another
 * way than Spark, and adaptive execution coalesces its partitions by other sizes.
 */
final class Shapes {
  private static final TreeNodeTag<Boolean> UNDER_NONDETERMINISTIC =
      new TreeNodeTag<>("overlapUnderNondeterministic");

  private static final List<Class<?>> KNOWN_NODES =
      List.of(
          Project.class,
          Filter.class,
          Join.class,
          Union.class,
          Generate.class,
          Expand.class,
          Window.class,
          Sort.class,
          RepartitionOperation.class,
          RebalancePartitions.class,
          CollectMetrics.class,
          BaseEvalPython.class,
          DeserializeToObject.class,
          MapElements.class,
          TypedFilter.class,
          SerializeFromObject.class,
          HiveTableRelation.class,
          DataSourceV2ScanRelation.class,
          LocalRelation.class,
          OneRowRelation.class,
          Range.class);

  private Shapes() {}

  /**
   * Marks each node of a query that has a sample or a nondeterministic expression at or above it.
   */
  static void mark(LogicalPlan plan) {
    mark(plan, false);
  }

  private static void mark(LogicalPlan plan, boolean isUnder) {
    boolean isMarked =
        isUnder
            || plan instanceof Sample
            || !Seqs.stream(plan.expressions()).allMatch(Expression::deterministic);
    if (isMarked) {
      plan.setTagValue(UNDER_NONDETERMINISTIC, true);
    }
    Seqs.stream(plan.children()).forEach(child -> mark(child, isMarked));
    // Dynamic pruning needs its subquery to be planned as the join's side is.
    Seqs.stream(plan.subqueries()).filter(any -> isMarked).forEach(inner -> mark(inner, true));
  }

  /**
   * Whether a sample or a nondeterministic expression is at or above this node. Its query must have
   * been {@link #mark}ed.
   */
  static boolean isUnderNondeterministic(LogicalPlan plan) {
    return plan.getTagValue(UNDER_NONDETERMINISTIC).isDefined();
  }

  /** Each of {@code roots}, and every expression within it. */
  static Stream<Expression> within(Stream<Expression> roots) {
    return roots.flatMap(
        root -> Stream.concat(Stream.of(root), within(Seqs.stream(root.children()))));
  }

  /** Whether a partition that is computed again is known to have the same rows, in any order. */
  static boolean repeatsItsRows(LogicalPlan plan) {
    if (plan instanceof LogicalQueryStage stage) {
      return repeatsItsRows(stage.logicalPlan());
    }
    if (plan instanceof InMemoryRelation cached) {
      return sourceOf(cached).filter(Shapes::repeatsItsRows).isPresent();
    }
    return isKnown(plan)
        && within(Seqs.stream(plan.expressions())).allMatch(Shapes::ignoresOrder)
        && Seqs.stream(plan.children()).allMatch(Shapes::repeatsItsRows);
  }

  static Optional<LogicalPlan> sourceOf(InMemoryRelation cached) {
    return logicalPlanOf(cached.cacheBuilder().cachedPlan());
  }

  private static Optional<LogicalPlan> logicalPlanOf(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return logicalPlanOf(adaptive.inputPlan());
    }
    if (plan.logicalLink().isDefined()) {
      return Optional.of(plan.logicalLink().get());
    }
    return plan.children().size() == 1 ? logicalPlanOf(plan.children().head()) : Optional.empty();
  }

  private static boolean isKnown(LogicalPlan plan) {
    if (plan instanceof Aggregate aggregate) {
      return Seqs.stream(aggregate.groupingExpressions()).noneMatch(Shapes::isMarkedBySpark);
    }
    if (plan instanceof Sample sample) {
      return Scans.isRepeatable(sample.child());
    }
    if (plan instanceof LogicalRelation table) {
      return table.relation() instanceof HadoopFsRelation;
    }
    if (plan instanceof LogicalRDD rows) {
      return isDeterminate(rows.rdd());
    }
    if (plan instanceof ExternalRDD<?> objects) {
      return isDeterminate(objects.rdd());
    }
    return KNOWN_NODES.stream().anyMatch(type -> type.isInstance(plan));
  }

  // Spark says in a column's metadata that it is more than a value, as "spark.sessionWindow" does
  // of groups that are to be merged.
  static boolean isMarkedBySpark(Expression group) {
    return group instanceof NamedExpression column
        && Seqs.stream(column.metadata().map().keySet()).anyMatch(key -> key.startsWith("spark."));
  }

  private static boolean isDeterminate(RDD<?> rdd) {
    return rdd.isCheckpointed()
        || rdd.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
  }

  private static boolean ignoresOrder(Expression value) {
    if (value instanceof WindowExpression window) {
      return window.windowFunction() instanceof RankLike;
    }
    if (value instanceof Sum || value instanceof Average) {
      var type = value.children().head().dataType();
      return !(type instanceof DoubleType || type instanceof FloatType);
    }
    return value instanceof AggregateFunction
        ? Stream.of(Count.class, Min.class, Max.class, RankLike.class)
            .anyMatch(type -> type.isInstance(value))
        : value.deterministic();
  }
}
