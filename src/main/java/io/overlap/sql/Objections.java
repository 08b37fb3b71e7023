package io.overlap.sql;

import io.overlap.sql.exec.ReduceExec;
import io.overlap.sql.task.ColumnLayout;
import io.overlap.sql.task.Operator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.SparkPlanner;
import org.apache.spark.sql.execution.exchange.EnsureRequirements;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** The reasons to leave an operator to Spark: the engine would differ from it, or be slower. */
final class Objections {
  // Spark broadcasts the right side of every NOT IN. That beats shuffling a left side this many
  // times as large, until the driver takes too long to build the broadcast.
  private static final int NOT_IN_RATIO = 4;
  private static final long NOT_IN_BROADCAST_BYTES = 64 << 20;

  private final SparkPlanner planner;

  Objections(SparkPlanner planner) {
    this.planner = planner;
  }

  /** Why the engine might not give Spark's rows. */
  static Optional<String> toResult(Match match) {
    return Shapes.isUnderNondeterministic(match.node())
        ? Optional.of("a sample or a nondeterministic expression reads its rows")
        : unsupportedType(match);
  }

  /** Why Spark may be faster, when the operator is planned for the first time. */
  Optional<String> atFirst(Match match) {
    Optional<String> ofJoin =
        match.node() instanceof Join join ? ofJoin(match, join) : Optional.empty();
    return ofJoin.or(() -> savedShuffle(match));
  }

  /**
   * Why to leave a join to Spark when adaptive execution plans it again: the right side has turned
   * out small enough to broadcast, and the left side's shuffle has not begun.
   */
  Optional<String> later(Match match) {
    return match.node() instanceof Join join
            && Stages.packed(join.left()).isEmpty()
            && (join.hint().rightHint().isEmpty() || match.operator() == Operator.NOT_IN)
            && Stages.givesRows(join.right())
            && prefersBroadcast(match)
        ? Optional.of("its right side has turned out small enough to broadcast")
        : Optional.empty();
  }

  private static Optional<String> unsupportedType(Match match) {
    List<Expression> first = match.left().key();
    for (Match.Child child : match.children()) {
      for (int i = 0; i < first.size(); i++) {
        DataType type = child.key().get(i).dataType();
        if (!ColumnLayout.canBeKey(type)
            || !DataType.equalsStructurally(type, first.get(i).dataType(), true)) {
          return Optional.of("the engine cannot compare values of type " + type.sql());
        }
      }
    }
    return match.left().order().stream()
        .map(SortOrder::dataType)
        .filter(type -> !ColumnLayout.isFlatKey(type))
        .map(type -> "the engine cannot order values of type " + type.sql())
        .findFirst();
  }

  private Optional<String> ofJoin(Match match, Join join) {
    if (join.hint().leftHint().isDefined() || join.hint().rightHint().isDefined()) {
      return Optional.of("it has a join hint");
    }
    return prefersBroadcast(match)
        ? Optional.of("its right side is small enough to broadcast")
        : Optional.empty();
  }

  private boolean prefersBroadcast(Match match) {
    LogicalPlan right = match.right().plan();
    SQLConf conf = SQLConf.get();
    if (planner.JoinSelection().canBroadcastBySize(right, conf)) {
      return true;
    }
    double bytes = right.stats().sizeInBytes().doubleValue();
    return match.operator() == Operator.NOT_IN
        && conf.autoBroadcastJoinThreshold() >= 0
        && bytes <= NOT_IN_BROADCAST_BYTES
        && bytes * NOT_IN_RATIO <= Estimates.estimate(match.left().plan());
  }

  /** Whether Spark would not shuffle an input, or not the one that matters. */
  private Optional<String> savedShuffle(Match match) {
    if (match.children().stream().map(Match.Child::plan).anyMatch(Scans::readsBucketedTable)) {
      return Optional.of("it reads a bucketed table, which Spark may not need to shuffle");
    }
    boolean isSaved =
        match.node() instanceof Join join
            ? savesJoinsShuffle(match, join)
            : match.children().size() == 1
                && isClustered(partitioningOf(match.left()), match.left());
    return isSaved ? Optional.of("its input is already partitioned by the key") : Optional.empty();
  }

  // Spark partitions by other expressions than the columns where null equals null.
  private boolean savesJoinsShuffle(Match match, Join join) {
    if (EqualKeys.of(join).filter(keys -> !keys.hasNullSafeColumn()).isEmpty()) {
      return false;
    }
    return isHashed(match.left())
        || (Estimates.estimate(join.right()) > Estimates.estimate(join.left())
            && isHashed(match.right()));
  }

  private boolean isHashed(Match.Child child) {
    Partitioning partitioning = partitioningOf(child);
    return !(partitioning instanceof RangePartitioning || partitioning instanceof SinglePartition$)
        && isClustered(partitioning, child);
  }

  private static boolean isClustered(Partitioning partitioning, Match.Child child) {
    return partitioning.satisfies(ReduceExec.clusteredBy(child.normalizedKey()));
  }

  // The operators within it keep their decisions, so they do not plan their own inputs again.
  private Partitioning partitioningOf(Match.Child child) {
    return new EnsureRequirements(true, Option.empty())
        .apply(planner.plan(child.plan()).next())
        .outputPartitioning();
  }
}
