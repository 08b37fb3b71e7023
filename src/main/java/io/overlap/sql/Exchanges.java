package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.exec.AfterExec;
import io.overlap.sql.exec.BlockExchangeExec;
import io.overlap.sql.exec.PackExec;
import io.overlap.sql.exec.ReduceExec;
import io.overlap.sql.task.BlockRows;
import io.overlap.sql.task.Operator;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.OptimizeSkewedJoin;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.EnsureRequirements;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** Makes the physical plan of a match: its inputs packed and shuffled, and its operator. */
final class Exchanges {
  private final Match match;
  private final Operator operator;
  private final int partitions;

  Exchanges(Match match, SparkContext spark) {
    this.match = match;
    operator = match.operator();
    partitions =
        match.children().stream()
            .flatMap(child -> started(child).stream())
            .map(stage -> stage.outputPartitioning().numPartitions())
            .findFirst()
            .orElseGet(
                () ->
                    Estimates.partitions(
                        match.children().stream().map(Match.Child::plan).toList(), spark));
  }

  SparkPlan plan() {
    return match.above().apply(operator.isJoin() ? join() : single());
  }

  private SparkPlan single() {
    List<SparkPlan> packs = match.children().stream().map(this::pack).toList();
    SparkPlan blocks = packs.size() == 1 ? packs.get(0) : new UnionExec(Seqs.toScala(packs));
    return reduce(false, List.of(exchange(blocks, match.children())));
  }

  private SparkPlan join() {
    SparkPlan right = side(match.right(), List.of());
    SparkPlan left = side(match.left(), mayTurnOutSmall(right) ? List.of(right) : List.of());
    if (operator.joinsRows()
        && withSkewSplit(left, right) instanceof ShuffledHashJoinExec split
        && split.isSkewJoin()) {
      return reduce(true, List.of(split.left(), split.right()));
    }
    return reduce(false, List.of(left, right));
  }

  /**
   * Whether a NOT IN should wait for the real size of its right side before it shuffles the left.
   * Spark's own NOT IN never shuffles the left side, and the estimate may be far too high.
   */
  private boolean mayTurnOutSmall(SparkPlan right) {
    SQLConf conf = SQLConf.get();
    return operator == Operator.NOT_IN
        && conf.adaptiveExecutionEnabled()
        && conf.autoBroadcastJoinThreshold() >= 0
        && !(right instanceof QueryStageExec stage && stage.isMaterialized());
  }

  /** What Spark's rule for skewed joins makes of a join of the same two stages. */
  private static SparkPlan withSkewSplit(SparkPlan left, SparkPlan right) {
    var standIn =
        new ShuffledHashJoinExec(
            route(left),
            route(right),
            LeftSemi$.MODULE$,
            BuildRight$.MODULE$,
            Option.empty(),
            left,
            right,
            false);
    return left instanceof QueryStageExec && right instanceof QueryStageExec
        ? new OptimizeSkewedJoin(new EnsureRequirements(true, Option.empty())).apply(standIn)
        : standIn;
  }

  /**
   * One side of a join. Its stage is to stand for that input alone, so that adaptive execution can
   * still plan the other side again.
   */
  private SparkPlan side(Match.Child child, List<SparkPlan> awaited) {
    Optional<ShuffleQueryStageExec> stage = started(child);
    if (stage.isPresent()) {
      return stage.get();
    }
    SparkPlan blocks = pack(child);
    if (!awaited.isEmpty()) {
      blocks = new AfterExec(Seqs.toScala(List.of(blocks, awaited.get(0))));
    }
    SparkPlan exchange = exchange(blocks, List.of(child));
    exchange.setLogicalLink(child.plan());
    return exchange;
  }

  /** The stage that an earlier plan of this join has started for the input. */
  private Optional<ShuffleQueryStageExec> started(Match.Child child) {
    return Stages.packed(child.plan())
        .filter(stage -> operator.isJoin())
        .filter(stage -> Stages.packOf(stage).target().equals(target(child, stage)));
  }

  private PackExec.Target target(Match.Child child, ShuffleQueryStageExec stage) {
    return target(child, stage.outputPartitioning().numPartitions());
  }

  private PackExec.Target target(Match.Child child, int count) {
    return new PackExec.Target(
        operator.contents(child.side()), operator.isJoin() ? 0 : child.side(), count);
  }

  private SparkPlan pack(Match.Child child) {
    SparkPlan rows = new PlanLater(child.plan());
    for (Expression condition : child.conditions()) {
      rows = new FilterExec(condition, rows);
      rows.setTagValue(Stages.IS_ADDED, true);
    }
    List<Attribute> columns =
        Arrays.stream(BlockRows.SCHEMA.fields())
            .map(field -> Columns.newAttribute(field.name(), field.dataType(), false))
            .toList();
    return new PackExec(
        target(child, partitions),
        Seqs.toScala(child.normalizedKey()),
        Seqs.toScala(child.order()),
        Seqs.toScala(child.values()),
        Seqs.toScala(columns),
        rows);
  }

  private SparkPlan exchange(SparkPlan blocks, List<Match.Child> inputs) {
    List<LogicalPlan> plans = inputs.stream().map(Match.Child::plan).toList();
    return new BlockExchangeExec(
        new HashPartitioning(route(blocks), partitions),
        plans.stream().allMatch(Shapes::repeatsItsRows) && !plans.stream().allMatch(Scans::isScan),
        blocks);
  }

  private SparkPlan reduce(boolean isSkewJoin, List<SparkPlan> exchanges) {
    return new ReduceExec(
        operator,
        match.left().key().size(),
        isSkewJoin,
        Seqs.toScala(match.output()),
        Seqs.toScala(exchanges));
  }

  private static scala.collection.immutable.List<Expression> route(SparkPlan blocks) {
    return Seqs.toScala(List.of(blocks.output().head()));
  }
}
