package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/** Matches an aggregate that only removes duplicates, from a union or from a semi or anti join. */
final class Distincts {
  private Distincts() {}

  static Optional<Match> match(Aggregate aggregate) {
    var parts = PhysicalAggregation.unapply(aggregate).get();
    List<NamedExpression> groups = Seqs.toJava(parts._1());
    if (groups.isEmpty()
        || !parts._2().isEmpty()
        || !groups.stream().allMatch(group -> group instanceof Attribute)) {
      return Optional.empty();
    }
    List<Attribute> output = groups.stream().map(NamedExpression::toAttribute).toList();
    List<NamedExpression> result = Seqs.toJava(parts._3());
    LogicalPlan child = aggregate.child();
    if (child instanceof Union union) {
      List<Match.Child> children =
          Seqs.stream(union.children())
              .map(part -> Match.Child.of(part, Columns.inChild(output, union, part)))
              .toList();
      return Optional.of(new Match(Operator.UNION, children, output, result));
    }
    if (child instanceof Project project && project.child() instanceof Join join) {
      List<Expression> values =
          output.stream().map(column -> Columns.valueOf(column, project)).toList();
      return Joins.matchDistinct(join, values, output, result);
    }
    return child instanceof Join join
        ? Joins.matchDistinct(join, List.copyOf(output), output, result)
        : Optional.empty();
  }
}
