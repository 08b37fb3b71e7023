package io.overlap.sql;

import static io.overlap.sql.EqualKeys.normalized;

import io.overlap.spark.rows.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.internal.SQLConf;

/** Matches semi and anti joins, which is also how Spark writes INTERSECT and EXCEPT. */
final class Joins {
  // Adaptive execution throws a new plan away if it has more of Spark's shuffles than the last. So
  // that other parts of a query still gain from it, these keep a join with the engine. A finished
  // stage no longer says that its rows are distinct, and a broadcast would need the aggregate back.
  private static final TreeNodeTag<Boolean> HAS_DISTINCT_ROWS =
      new TreeNodeTag<>("overlapDistinct");
  private static final TreeNodeTag<Boolean> REPLACED_AGGREGATE =
      new TreeNodeTag<>("overlapAggregate");

  private Joins() {}

  /** The join alone. */
  static Optional<Match> match(Join join) {
    if (!isSemiOrAnti(join)) {
      return Optional.empty();
    }
    Optional<EqualKeys> keys = EqualKeys.of(join);
    Optional<String> objection = objection(join);
    if (keys.isEmpty() || objection.isPresent()) {
      return leftToSpark(join, objection.orElse("its condition is more than equal keys"));
    }
    List<Attribute> columns = Seqs.toJava(join.output());
    List<Expression> values = List.copyOf(columns);
    // The engine gives normalized keys, where a join keeps a negative zero.
    if (hasDistinctRows(join) && values.stream().allMatch(value -> normalized(value) == value)) {
      Optional<Match> match = ofKeys(join, keys.get(), values, columns, columns);
      if (match.isPresent()) {
        join.setTagValue(HAS_DISTINCT_ROWS, true);
        return match;
      }
    }
    Operator operator = isSemi(join) ? Operator.SEMI_JOIN : Operator.ANTI_JOIN;
    var left = new Match.Child(join.left(), keys.get().left(), List.of());
    var rows = new Match(operator, List.of(left, right(join, keys.get())), columns, columns);
    return rows.unsupportedType().isPresent() || Scans.isCheapToReadTwice(join.left())
        ? Optional.of(rows)
        : leftToSpark(
            join, "it keeps whole rows, and its left side is more than a scan of Parquet or ORC");
  }

  /** The distinct {@code values} of the join's rows, which become the columns {@code output}. */
  static Optional<Match> matchDistinct(
      Join join, List<Expression> values, List<Attribute> output, List<NamedExpression> result) {
    boolean wasTaken = join.getTagValue(REPLACED_AGGREGATE).isDefined();
    if (!isSemiOrAnti(join) || (!wasTaken && objection(join).isPresent())) {
      return Optional.empty();
    }
    Optional<Match> match =
        EqualKeys.of(join)
            .flatMap(keys -> ofKeys(join, keys, values, output, result))
            .filter(found -> found.unsupportedType().isEmpty());
    match.ifPresent(found -> join.setTagValue(REPLACED_AGGREGATE, true));
    return match;
  }

  /** An INTERSECT or EXCEPT, if {@code values} are the columns of the left key, in any order. */
  private static Optional<Match> ofKeys(
      Join join,
      EqualKeys keys,
      List<Expression> values,
      List<Attribute> output,
      List<? extends NamedExpression> result) {
    List<Expression> compared = values.stream().map(EqualKeys::canonical).toList();
    List<Attribute> columns = new ArrayList<>();
    for (Expression key : keys.left()) {
      int index = compared.indexOf(EqualKeys.canonical(key));
      if (index < 0) {
        return Optional.empty();
      }
      Attribute column = output.get(index);
      columns.add(columns.contains(column) ? column.newInstance() : column);
    }
    Operator operator = isSemi(join) ? Operator.INTERSECT : Operator.EXCEPT;
    List<Match.Child> children =
        List.of(Match.Child.of(join.left(), keys.left()), right(join, keys));
    return columns.containsAll(output)
        ? Optional.of(new Match(operator, children, columns, result))
        : Optional.empty();
  }

  // To the engine, null equals null. Under "=", a null finds no match once the right side has none.
  private static Match.Child right(Join join, EqualKeys keys) {
    List<Expression> notNull =
        keys.columns().stream()
            .filter(column -> !column.isNullSafe())
            .map(EqualKeys.Column::right)
            .toList();
    return notNull.isEmpty()
        ? Match.Child.of(join.right(), keys.right())
        : new Match.Child(join.right(), keys.right(), notNull);
  }

  /** Why Spark may be the faster, or must keep the join. */
  private static Optional<String> objection(Join join) {
    if (join.hint().leftHint().isDefined() || join.hint().rightHint().isDefined()) {
      return Optional.of("it has a join hint");
    }
    if (isBroadcast(join.left()) || isBroadcast(join.right()) || canBroadcast(join.right())) {
      return Optional.of("its right side is small enough to broadcast");
    }
    return Scans.readsBucketedTable(join.left()) || Scans.readsBucketedTable(join.right())
        ? Optional.of("it reads a bucketed table, which Spark may not need to shuffle")
        : Optional.empty();
  }

  private static boolean canBroadcast(LogicalPlan plan) {
    return plan.stats().sizeInBytes().doubleValue() <= SQLConf.get().autoBroadcastJoinThreshold();
  }

  private static boolean isBroadcast(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage stage
        && stage.physicalPlan() instanceof BroadcastQueryStageExec;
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

  private static Optional<Match> leftToSpark(Join join, String reason) {
    return SetStrategy.leftToSpark(
        isSemi(join) ? "INTERSECT or SEMI JOIN" : "EXCEPT or ANTI JOIN", reason);
  }
}
