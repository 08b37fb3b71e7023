package io.overlap.spark.rows;

import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The filters and projections of a query, planned by Spark SQL and run on one row at a time. The
 * reader drives the loop, so it can name the line on which an expression fails.
 */
public final class RowProgram implements Serializable {
  private static final long serialVersionUID = 1L;

  private final StructType schema;
  private final boolean isDeterministic;
  private final Stage[] stages;
  // Each task has its own copy of the program, and so its own generated code.
  private transient Step @Nullable [] steps;

  private RowProgram(Dataset<Row> result, List<Stage> stages) {
    this.schema = result.schema();
    this.isDeterministic = InternalRows.isDeterministic(result);
    this.stages = stages.toArray(Stage[]::new);
  }

  private interface Stage extends Serializable {
    Step compile(int partition);
  }

  private interface Step {
    @Nullable InternalRow apply(InternalRow row);
  }

  /** Plans {@code query} for rows of the schema {@code input}, without running a job. */
  public static RowProgram of(Run run, StructType input, UnaryOperator<Dataset<Row>> query) {
    JavaRDD<InternalRow> none = run.spark().emptyRDD();
    Dataset<Row> result = query.apply(InternalRows.toFrame(run.session(), none, input));
    List<Stage> stages = new ArrayList<>();
    LogicalPlan plan = result.queryExecution().optimizedPlan();
    while (!(plan instanceof LogicalRDD)) {
      stages.add(0, stage(plan));
      if (plan.children().isEmpty()) {
        break;
      }
      plan = plan.children().head();
    }
    return new RowProgram(result, stages);
  }

  private static Stage stage(LogicalPlan plan) {
    if (plan instanceof LocalRelation constant && constant.data().isEmpty()) {
      return partition -> row -> null;
    }
    if (plan instanceof Filter filter && plan.subqueries().isEmpty()) {
      return filter(filter.condition(), filter.child().output());
    }
    if (plan instanceof Project project && plan.subqueries().isEmpty()) {
      return project(project.projectList(), project.child().output());
    }
    throw new UsageException(
        "On text, CSV and JSON Lines, --where and --key-expr see one row at a time: they can hold"
            + " no subquery, aggregate or window.");
  }

  private static Stage filter(Expression condition, Object attributes) {
    return partition -> {
      BasePredicate predicate = Predicate$.MODULE$.create(condition, seq(attributes));
      predicate.initialize(partition);
      return row -> predicate.eval(row) ? row : null;
    };
  }

  private static Stage project(Object expressions, Object attributes) {
    return partition -> {
      UnsafeProjection projection = UnsafeProjection.create(seq(expressions), seq(attributes));
      projection.initialize(partition);
      return projection::apply;
    };
  }

  // Seq is one type in Scala 2.12 and another in 2.13, so this leaves it to the compiler to name.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <S> S seq(Object seq) {
    return (S) seq;
  }

  /** The schema of the rows that come out. */
  public StructType schema() {
    return schema;
  }

  /** Whether the same query, planned again, would give the same rows. */
  public boolean isDeterministic() {
    return isDeterministic;
  }

  /**
   * Inside a task, the result for {@code row}, valid until the next call; null if it is filtered
   * out.
   */
  public @Nullable InternalRow apply(InternalRow row) {
    if (steps == null) {
      var compiled = new Step[stages.length];
      for (int i = 0; i < stages.length; i++) {
        compiled[i] = stages[i].compile(TaskContext.getPartitionId());
      }
      steps = compiled;
    }
    InternalRow current = row;
    for (int i = 0; i < steps.length && current != null; i++) {
      current = steps[i].apply(current);
    }
    return current;
  }
}
