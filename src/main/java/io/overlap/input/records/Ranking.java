package io.overlap.input.records;

import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.Seqs;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.functions;

/**
 * The values of {@code --order-by}, which a {@link Query} reads along with each key. They are
 * either columns that are read as the key's are, or one struct that SQL computes.
 *
 * @param places for each value, its index among the fields that are read for the key
 * @param addedPaths how many of the query's last paths are no part of the key itself
 * @param sql the fields of the struct, with commas between them
 */
public record Ranking(List<Integer> places, int addedPaths, Optional<String> sql, RankKinds kinds) {
  /**
   * The struct of the SQL {@code terms}. Refuses SQL that cannot order the rows of {@code frame}.
   */
  static Column column(Dataset<Row> frame, String terms) {
    if (!parse(frame, terms).stream()
        .allMatch(term -> term.containsPattern(TreePattern.UNRESOLVED_ATTRIBUTE()))) {
      throw new UsageException(
          "Each value of --order-by must use a column. In SQL, quotes make a string, and a"
              + " column's name goes in backticks.");
    }
    Column struct = functions.expr("struct(" + terms + "\n)").as(Query.HIDDEN + "order");
    Dataset<Row> selected = frame.select(struct);
    if (!InternalRows.keepsRows(frame, selected)) {
      throw new UsageException(
          "--order-by must give one value for each row, so it can hold no aggregate or window.");
    }
    // The rows of a frame that varies anyway are read once and persisted.
    if (InternalRows.isDeterministic(frame) && !InternalRows.isDeterministic(selected)) {
      throw new UsageException(
          "--order-by must give the same value whenever a row is read, which rand() and now() do"
              + " not. For an arbitrary row, order by xxhash64 of some columns.");
    }
    return struct;
  }

  // In a struct or on its own, Spark would take the DESC of "day DESC" for an alias.
  private static List<Expression> parse(Dataset<Row> frame, String terms) {
    try {
      Expression call =
          frame.sparkSession().sessionState().sqlParser().parseExpression("f(" + terms + "\n)");
      return Seqs.stream(call.children()).toList();
    } catch (ParseException notSql) {
      throw new UsageException(
          ("--order-by %s is neither the names of columns nor SQL. It takes no ASC or DESC:"
                  + " --keep first keeps the lowest value, and --keep last the highest.")
              .formatted(Printable.excerpt(terms)));
    }
  }
}
