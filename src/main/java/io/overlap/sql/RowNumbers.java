package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.task.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.types.DataTypes;

/** Matches a filter that keeps only the rows whose {@code row_number()} is 1. */
final class RowNumbers {
  private static final Literal ONE = new Literal(1, DataTypes.IntegerType);

  private RowNumbers() {}

  static Optional<Match> match(Filter filter, Window window) {
    Optional<NamedExpression> numbered =
        Seqs.stream(window.windowExpressions())
            .filter(column -> isRowNumber(column) && keepsOnlyFirst(filter, column.toAttribute()))
            .findFirst();
    if (numbered.isEmpty()) {
      return Optional.empty();
    }
    String name = Operator.ROW_NUMBER.sql();
    if (window.windowExpressions().size() > 1) {
      return Decisions.leave(window, name, "its window computes other functions too");
    }
    if (window.partitionSpec().isEmpty()) {
      return Decisions.leave(window, name, "it has no PARTITION BY");
    }
    List<NamedExpression> result = new ArrayList<>(Seqs.toJava(window.child().output()));
    result.add(Columns.as(ONE, numbered.get().toAttribute()));
    List<SortOrder> order =
        Seqs.stream(window.orderSpec()).filter(by -> !by.child().foldable()).toList();
    var rows =
        new Match.Child(
            input(window), 0, Seqs.toJava(window.partitionSpec()), order, List.of(), List.of());
    return Optional.of(
        Match.ofRows(
            window,
            Operator.ROW_NUMBER,
            rows,
            List.of(),
            first -> new FilterExec(filter.condition(), Match.selecting(result).apply(first))));
  }

  /** The window's input, without the {@code WindowGroupLimit} that Spark has added for it. */
  private static LogicalPlan input(Window window) {
    return window.child() instanceof WindowGroupLimit limit
            && limit.partitionSpec().equals(window.partitionSpec())
            && limit.orderSpec().equals(window.orderSpec())
            && limit.limit() > 0
        ? limit.child()
        : window.child();
  }

  private static boolean isRowNumber(NamedExpression column) {
    return column instanceof Alias alias
        && alias.child() instanceof WindowExpression call
        && call.windowFunction() instanceof RowNumber;
  }

  private static boolean keepsOnlyFirst(Filter filter, Attribute number) {
    List<Expression> forms =
        List.of(
            new EqualTo(number, ONE),
            new EqualNullSafe(number, ONE),
            new LessThanOrEqual(number, ONE),
            new LessThan(number, new Literal(2, DataTypes.IntegerType)),
            new GreaterThanOrEqual(ONE, number),
            new GreaterThan(new Literal(2, DataTypes.IntegerType), number));
    return EqualKeys.conjuncts(filter.condition())
        .anyMatch(test -> forms.stream().anyMatch(test::semanticEquals));
  }
}
