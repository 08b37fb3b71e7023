package io.overlap.sql;

import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/**
 * Whether the engine takes an operator. A decision is logged once, and is kept on the plan's node
 * for when adaptive execution plans it again.
 */
final class Decisions {
  private static final Logger LOG = LogManager.getLogger("io.overlap.sql");
  private static final TreeNodeTag<Boolean> IS_TAKEN = new TreeNodeTag<>("overlapTaken");
  private static final ThreadLocal<List<String>> COLLECTED = new ThreadLocal<>();
  private static final int MOST_NAMES = 8;

  private Decisions() {}

  static boolean isTaken(LogicalPlan node) {
    return node.getTagValue(IS_TAKEN).contains(true);
  }

  static boolean isLeftToSpark(LogicalPlan node) {
    return node.getTagValue(IS_TAKEN).contains(false);
  }

  static void take(LogicalPlan node, String operator) {
    if (!isTaken(node)) {
      node.setTagValue(IS_TAKEN, true);
      log(() -> "Took %s of %s.".formatted(operator, tables(node)));
    }
  }

  /** Says why Spark keeps an operator, and returns no match. */
  static Optional<Match> leave(LogicalPlan node, String operator, String reason) {
    if (!isLeftToSpark(node)) {
      node.setTagValue(IS_TAKEN, false);
      log(() -> "Left %s of %s to Spark: %s.".formatted(operator, tables(node), reason));
    }
    return Optional.empty();
  }

  /** The lines of the decisions that this thread makes while {@code planning} runs. */
  static List<String> during(Runnable planning) {
    List<String> lines = new ArrayList<>();
    COLLECTED.set(lines);
    try {
      planning.run();
    } finally {
      COLLECTED.remove();
    }
    return lines;
  }

  private static void log(Supplier<String> line) {
    Level level = Settings.explains() ? Level.WARN : Level.INFO;
    List<String> collected = COLLECTED.get();
    if (collected != null) {
      collected.add(redacted(line.get()));
    } else if (LOG.isEnabled(level)) {
      LOG.log(level, "{}", redacted(line.get()));
    }
  }

  private static String redacted(String line) {
    return Printable.escaped(
        Printable.withoutCredentials(Utils.redact(SQLConf.get().stringRedactionPattern(), line)));
  }

  private static String tables(LogicalPlan node) {
    List<String> names = Stages.leaves(node).map(Decisions::nameOf).distinct().toList();
    String first = names.stream().limit(MOST_NAMES).collect(Collectors.joining(", "));
    return names.size() > MOST_NAMES ? first + " and others" : first;
  }

  private static String nameOf(LogicalPlan leaf) {
    if (leaf instanceof LogicalRelation table) {
      if (table.catalogTable().isDefined()) {
        return table.catalogTable().get().qualifiedName();
      }
      return table.relation() instanceof HadoopFsRelation files
              && files.location().rootPaths().nonEmpty()
          ? files.location().rootPaths().head().toString()
          : table.relation().getClass().getSimpleName();
    }
    if (leaf instanceof HiveTableRelation table) {
      return table.tableMeta().qualifiedName();
    }
    if (leaf instanceof InMemoryRelation cached) {
      return Shapes.sourceOf(cached).map(source -> "cached " + tables(source)).orElse("a cache");
    }
    return leaf instanceof NamedRelation table ? table.name() : leaf.nodeName();
  }
}
