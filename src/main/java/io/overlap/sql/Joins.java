package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.task.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.planning.ExtractSingleColumnNullAwareAntiJoin;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Matches semi and anti joins, which is also how Spark writes INTERSECT, EXCEPT, IN, NOT IN and
 * EXISTS, and left joins of which only the unmatched rows are kept.
 */
final class Joins {
  // A finished stage no longer says that its rows are distinct.
  private static final TreeNodeTag<Boolean> HAS_DISTINCT_ROWS =
      new TreeNodeTag<>("overlapDistinct");

  private Joins() {}

  /** The join alone. */
  static Optional<Match> match(Join join) {
    if (!isSemiOrAnti(join)) {
      return Optional.empty();
    }
    List<Attribute> columns = Seqs.toJava(join.output());
    Operator operator = isSemi(join) ? Operator.SEMI_JOIN : Operator.ANTI_JOIN;
    Optional<EqualKeys> keys = EqualKeys.of(join);
    if (keys.isEmpty()) {
      return notIn(join)
          .or(() -> Decisions.leave(join, operator.sql(), "its condition is more than equal keys"));
    }
    // The engine gives normalized keys, where a join keeps a negative zero.
    if (hasDistinctRows(join) && columns.stream().noneMatch(EqualKeys::needsNormalizing)) {
      Optional<Match> match = matchKeys(join, List.copyOf(columns), columns, columns);
      if (match.isPresent()) {
        join.setTagValue(HAS_DISTINCT_ROWS, true);
        return match;
      }
    }
    return Optional.of(ofRows(join, operator, keys.get(), Match.selecting(columns)));
  }

  /**
   * The distinct {@code values} of the join's rows, which become the columns {@code output}. That
   * is an INTERSECT or an EXCEPT if they are the columns of the left key, in any order.
   */
  static Optional<Match> matchKeys(
      Join join,
      List<Expression> values,
      List<Attribute> output,
      List<? extends NamedExpression> result) {
    Optional<EqualKeys> keys = isSemiOrAnti(join) ? EqualKeys.of(join) : Optional.empty();
    if (keys.isEmpty()) {
      return Optional.empty();
    }
    List<Expression> compared = values.stream().map(EqualKeys::canonical).toList();
    List<Attribute> columns = new ArrayList<>();
    for (Expression key : keys.get().left()) {
      int index = compared.indexOf(EqualKeys.canonical(key));
      if (index < 0) {
        return Optional.empty();
      }
      Attribute column = output.get(index);
      columns.add(columns.contains(column) ? column.newInstance() : column);
    }
    Operator operator = isSemi(join) ? Operator.INTERSECT : Operator.EXCEPT;
    List<Match.Child> children =
        List.of(Match.Child.ofKeys(join.left(), 0, keys.get().left()), right(join, keys.get()));
    return columns.containsAll(output)
        ? Optional.of(new Match(join, operator, children, columns, Match.selecting(result)))
        : Optional.empty();
  }

  /** A left join under a test for null of a column that no matched row has null in. */
  static Optional<Match> matchUnmatched(Filter filter, Join join) {
    Optional<EqualKeys> keys =
        join.joinType() instanceof LeftOuter$ ? EqualKeys.of(join) : Optional.empty();
    if (keys.isEmpty()
        || EqualKeys.conjuncts(filter.condition())
            .noneMatch(
                test ->
                    test instanceof IsNull column && isPresent(column.child(), join, keys.get()))) {
      return Optional.empty();
    }
    List<NamedExpression> result = new ArrayList<>();
    for (Attribute column : Seqs.toJava(join.output())) {
      boolean isLeft = join.left().outputSet().contains(column);
      result.add(isLeft ? column : Columns.as(new Literal(null, column.dataType()), column));
    }
    return Optional.of(
        ofRows(
            join,
            Operator.ANTI_JOIN,
            keys.get(),
            rows -> new FilterExec(filter.condition(), Match.selecting(result).apply(rows))));
  }

  private static boolean isPresent(Expression column, Join join, EqualKeys keys) {
    LogicalPlan right = Stages.beforeRunning(join.right());
    return Seqs.stream(right.output())
        .filter(column::semanticEquals)
        .anyMatch(
            own ->
                !own.nullable()
                    || keys.notNullOnRight().stream().anyMatch(own::semanticEquals)
                    || right.constraints().contains(new IsNotNull(own)));
  }

  private static Optional<Match> notIn(Join join) {
    var sides = ExtractSingleColumnNullAwareAntiJoin.unapply(join);
    if (sides.isEmpty()) {
      return Optional.empty();
    }
    List<Expression> key = Seqs.toJava(sides.get()._1());
    if (key.stream().anyMatch(EqualKeys::needsNormalizing)) {
      return Decisions.leave(join, Operator.NOT_IN.sql(), "it compares floating-point numbers");
    }
    return Optional.of(
        Match.ofRows(
            join,
            Operator.NOT_IN,
            Match.Child.ofKeys(join.left(), 0, key),
            List.of(Match.Child.ofKeys(join.right(), 1, Seqs.toJava(sides.get()._2()))),
            Match.selecting(Seqs.toJava(join.output()))));
  }

  private static Match ofRows(
      Join join, Operator operator, EqualKeys keys, UnaryOperator<SparkPlan> above) {
    var left = Match.Child.ofKeys(join.left(), 0, keys.left());
    return Match.ofRows(join, operator, left, List.of(right(join, keys)), above);
  }

  // The engine takes null as equal to null, and "=" does not. So the right side's rows with a null
  // in such a column are filtered out, and a null on the left then finds no match.
  private static Match.Child right(Join join, EqualKeys keys) {
    return Match.Child.ofKeys(join.right(), 1, keys.right())
        .where(
            keys.notNullOnRight().stream()
                .filter(Expression::nullable)
                .<Expression>map(IsNotNull::new)
                .toList());
  }

  private static boolean hasDistinctRows(Join join) {
    return join.getTagValue(HAS_DISTINCT_ROWS).isDefined() || !join.left().distinctKeys().isEmpty();
  }

  private static boolean isSemi(Join join) {
    return join.joinType() instanceof LeftSemi$;
  }

  private static boolean isSemiOrAnti(Join join) {
    return isSemi(join) || join.joinType() instanceof LeftAnti$;
  }
}
