package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.exec.BlockExchangeExec;
import io.overlap.sql.exec.PackExec;
import io.overlap.sql.exec.ReduceExec;
import io.overlap.sql.task.Operator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.InvalidAQEPlanException;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.unsafe.Platform;

/**
 * The parts of a query that adaptive execution has started. When it plans again, each stands in the
 * logical plan for the input that it computes. A join's input then holds blocks instead of rows.
 */
final class Stages {
  /** Marks a filter that is no part of the logical input below it. */
  static final TreeNodeTag<Boolean> IS_ADDED = new TreeNodeTag<>("overlapAdded");

  private Stages() {}

  /** The stage that shuffles {@code plan} in blocks, if one has started. */
  static Optional<ShuffleQueryStageExec> packed(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage started
            && started.physicalPlan() instanceof ShuffleQueryStageExec stage
            && stage.shuffle() instanceof BlockExchangeExec
        ? Optional.of(stage)
        : Optional.empty();
  }

  /** What fills a {@link #packed} stage. */
  static PackExec packOf(ShuffleQueryStageExec stage) {
    return ((BlockExchangeExec) stage.shuffle()).packs().get(0);
  }

  /** Whether Spark could still join with {@code plan}. Its duplicates may be gone. */
  static boolean givesRows(LogicalPlan plan) {
    return packed(plan).map(stage -> unpacked(stage, plan).isPresent()).orElse(true);
  }

  /**
   * A plan that gives {@code input} as rows, if it was planned as blocks for one of Overlap's
   * joins; else empty.
   */
  static Optional<SparkPlan> toRows(LogicalQueryStage input) {
    if (input.physicalPlan() instanceof BlockExchangeExec notStarted) {
      SparkPlan rows = notStarted.packs().get(0).child();
      while (rows.getTagValue(IS_ADDED).isDefined()) {
        rows = rows.children().head();
      }
      return Optional.of(rows);
    }
    if (!givesRows(input)) {
      // Adaptive execution catches this, and keeps the plan that it has.
      Platform.throwException(
          new InvalidAQEPlanException<LogicalPlan>("A shuffle holds only computed keys", input));
    }
    return packed(input).flatMap(stage -> unpacked(stage, input));
  }

  private static Optional<SparkPlan> unpacked(ShuffleQueryStageExec stage, LogicalPlan input) {
    PackExec pack = packOf(stage);
    // A reused exchange has the same columns in the same order, under other ids.
    List<Attribute> ofPack = Seqs.toJava(pack.child().output());
    List<Attribute> wanted = Seqs.toJava(input.output());
    List<Attribute> output =
        Columns.attributesFor(
            Stream.concat(pack.key().stream(), pack.values().stream())
                .map(
                    column ->
                        IntStream.range(0, ofPack.size())
                            .filter(index -> ofPack.get(index).semanticEquals(column))
                            .<Expression>mapToObj(wanted::get)
                            .findFirst()
                            .orElse(column))
                .toList());
    if (!output.containsAll(wanted)) {
      return Optional.empty();
    }
    // An anti join with no right side gives every row.
    Operator operator =
        pack.target().contents().hasValues() ? Operator.ANTI_JOIN : Operator.DISTINCT;
    var rows =
        new ReduceExec(
            operator, pack.key().size(), false, Seqs.toScala(output), Seqs.toScala(List.of(stage)));
    return Optional.of(Match.selecting(wanted).apply(rows));
  }

  /** The logical plan that a stage stands for, or else {@code plan} itself. */
  static LogicalPlan beforeRunning(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage stage ? beforeRunning(stage.logicalPlan()) : plan;
  }

  /** The tables and other sources of {@code plan}, also within its stages. */
  static Stream<LogicalPlan> leaves(LogicalPlan plan) {
    return Seqs.stream(plan.collectLeaves())
        .flatMap(
            leaf ->
                leaf instanceof LogicalQueryStage stage
                    ? leaves(stage.logicalPlan())
                    : Stream.of(leaf));
  }

  static boolean hasStarted(LogicalPlan query) {
    return Seqs.stream(query.collectLeaves()).anyMatch(LogicalQueryStage.class::isInstance);
  }
}
