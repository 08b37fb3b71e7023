package io.overlap.sql;

import io.overlap.spark.rows.Seqs;
import io.overlap.sql.exec.CaseClass;
import io.overlap.sql.task.Operator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.expressions.aggregate.BloomFilterAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Keeps most rows of a join's large side out of the shuffle, by a Bloom filter of its small side.
 * It is the subquery that Spark makes for its own runtime filters, which it adds to fewer joins.
 */
final class RuntimeFilters {
  // Adaptive execution plans subqueries once, and knows them by their ids from then on.
  private static final TreeNodeTag<Prefilter> PREFILTER = new TreeNodeTag<>("overlapPrefilter");

  private static final long LEAST_LARGE_BYTES = 4 << 20;
  private static final long MOST_SMALL_BYTES = 32 << 20;
  private static final int LEAST_RATIO = 8;
  private static final int STORED_BYTES_PER_KEY = 2;

  /**
   * A Bloom filter of the side {@code small}, and the {@code condition} by which it filters the
   * other side.
   */
  private record Prefilter(Operator operator, Match.Child small, Expression condition) {
    // Spark copies a node's tags to whatever a rule puts in its place.
    boolean isFor(Match match) {
      Match.Child own = match.children().get(small.side());
      return match.operator() == operator
          && own.key().equals(small.key())
          && Stages.beforeRunning(own.plan()).equals(small.plan())
          && condition
              .references()
              .subsetOf(match.children().get(1 - small.side()).plan().outputSet());
    }
  }

  private RuntimeFilters() {}

  /** Chooses the join's filter, if one pays. Call it before any stage of the query has started. */
  static void choose(Match match) {
    if (!SQLConf.get().runtimeFilterBloomFilterEnabled() || match.operator() == Operator.NOT_IN) {
      return;
    }
    boolean isSemi =
        match.operator() == Operator.SEMI_JOIN || match.operator() == Operator.INTERSECT;
    of(match, match.left(), match.right())
        .or(() -> isSemi ? of(match, match.right(), match.left()) : Optional.empty())
        .ifPresent(filter -> match.node().setTagValue(PREFILTER, filter));
  }

  /** The match with the filter that was chosen for it. */
  static Match addTo(Match match) {
    Option<Prefilter> chosen = match.node().getTagValue(PREFILTER);
    return chosen.isEmpty() || !chosen.get().isFor(match)
        ? match
        : match.withChildren(
            match.children().stream()
                .map(
                    child ->
                        child.side() != chosen.get().small.side()
                            ? child.where(List.of(chosen.get().condition))
                            : child)
                .toList());
  }

  // The small side is read twice. If its rows could differ, the filter would drop matches.
  private static Optional<Prefilter> of(Match match, Match.Child small, Match.Child large) {
    double smallBytes = Estimates.estimate(small.plan());
    if (smallBytes > MOST_SMALL_BYTES
        || Estimates.estimate(large.plan()) < Math.max(LEAST_LARGE_BYTES, smallBytes * LEAST_RATIO)
        || !Scans.isRepeatable(small.plan())
        || !Scans.areBuiltIn(Stream.concat(small.key().stream(), large.key().stream()))) {
      return Optional.empty();
    }
    Alias hash = Columns.named(hashOf(small), "hash");
    var keys = new Literal(1 + (long) smallBytes / STORED_BYTES_PER_KEY, DataTypes.LongType);
    var filter = new BloomFilterAggregate(hash.toAttribute(), keys, bitsFor(keys));
    Aggregate built =
        CaseClass.withDefaults(
            Aggregate.class,
            Seqs.toScala(List.of()),
            Seqs.toScala(List.of(Columns.named(filter.toAggregateExpression(), "bloomFilter"))),
            new Project(Seqs.toScala(List.of(hash)), small.plan().clone()));
    ScalarSubquery subquery = CaseClass.withDefaults(ScalarSubquery.class, built);
    return Optional.of(
        new Prefilter(
            match.operator(), small, new BloomFilterMightContain(subquery, hashOf(large))));
  }

  private static Literal bitsFor(Literal keys) {
    return new Literal((Long) keys.value() * Byte.SIZE, DataTypes.LongType);
  }

  private static Expression hashOf(Match.Child child) {
    return new XxHash64(Seqs.toScala(child.normalizedKey()));
  }
}
