package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/** Follows a column one step down a logical plan. */
final class Columns {
  private Columns() {}

  /** What a projection or an aggregate computes for {@code column}; else the column itself. */
  static Expression valueOf(Expression column, LogicalPlan plan) {
    List<NamedExpression> values = List.of();
    if (plan instanceof Project project) {
      values = Seqs.toJava(project.projectList());
    } else if (plan instanceof Aggregate aggregate) {
      values = Seqs.toJava(aggregate.aggregateExpressions());
    }
    for (NamedExpression value : values) {
      if (value instanceof Alias alias && alias.toAttribute().semanticEquals(column)) {
        return alias.child();
      }
    }
    return column;
  }

  /** The columns of one child that become these {@code columns} of its union. */
  static List<Expression> inChild(
      List<? extends Expression> columns, Union union, LogicalPlan child) {
    List<Expression> all = Seqs.stream(union.output()).map(Expression::canonicalized).toList();
    return columns.stream()
        .<Expression>map(column -> child.output().apply(all.indexOf(column.canonicalized())))
        .toList();
  }
}
