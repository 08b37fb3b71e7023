package io.overlap.input.table;

import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.spark.InternalRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * Which rows of an input are read, and what their key is.
 *
 * @param keyPaths the key's columns, each as the fields that lead to it; none for an expression
 * @param takesAllColumns whether the key is every column because nobody named any
 */
record Query(Input input, List<List<String>> keyPaths, boolean takesAllColumns) {
  static final String KEY = "key";

  /** Whether the rows must pass through Spark SQL. */
  boolean hasSql() {
    return input.where().isPresent() || input.keyExpression().isPresent();
  }

  /** The names of the key's columns in results. */
  List<String> keyNames() {
    return keyPaths.isEmpty()
        ? List.of(KEY)
        : keyPaths.stream().map(path -> String.join(".", path)).toList();
  }

  /** The key alone, selected from all columns of a table. */
  Reading keys(Feed all) {
    return Reading.keyLast(all.then(frame -> select(filter(frame), List.of(), keyColumns())), 0);
  }

  /** All fields of {@code feed} as the row. Those that are the key are not copied for it. */
  Reading rows(Feed feed) {
    StructType schema = feed.schema();
    if (keyPaths.isEmpty() || keyPaths.stream().anyMatch(path -> path.size() > 1)) {
      List<Column> row = List.of(functions.col("*"));
      return Reading.keyLast(
          feed.then(frame -> select(filter(frame), row, keyColumns())), schema.length());
    }
    List<String> names = Arrays.asList(schema.fieldNames());
    return new Reading(
        hasSql() ? feed.then(this::filter) : feed,
        schema.length(),
        keyPaths.stream().map(path -> names.indexOf(path.get(0))).toList());
  }

  Dataset<Row> filter(Dataset<Row> frame) {
    return input
        .where()
        .map(sql -> explained("--where", frame, () -> frame.where(sql)))
        .orElse(frame);
  }

  List<Column> keyColumns() {
    return keyPaths.stream().map(ColumnNames::column).toList();
  }

  /** The columns {@code row}, then the key: its expression if it has one, or else {@code key}. */
  Dataset<Row> select(Dataset<Row> frame, List<Column> row, List<Column> key) {
    List<Column> columns = new ArrayList<>(row);
    if (input.keyExpression().isEmpty()) {
      columns.addAll(key);
      return explained("--key", frame, () -> frame.select(columns.toArray(Column[]::new)));
    }
    Dataset<Row> selected =
        explained(
            "--key-expr",
            frame,
            () -> {
              columns.add(functions.expr(input.keyExpression().orElseThrow()).as(KEY));
              return frame.select(columns.toArray(Column[]::new));
            });
    if (!InternalRows.keepsRows(frame, selected)) {
      throw new UsageException(
          "--key-expr must give one key for each row, so it can hold no aggregate, window or"
              + " generator such as explode.");
    }
    return selected;
  }

  private Dataset<Row> explained(String option, Dataset<Row> frame, Supplier<Dataset<Row>> step) {
    try {
      return SparkErrors.opening(
          input, "Cannot apply %s to %s".formatted(option, input.location()), step);
    } catch (OverlapException failure) {
      List<String> names =
          ColumnNames.leaves(frame.schema()).stream()
              .filter(name -> !name.startsWith(JsonTable.HIDDEN))
              .toList();
      throw new UsageException(
          "%s Its columns are %s.".formatted(failure.getMessage(), ColumnNames.listed(names)),
          failure.getCause());
    }
  }
}
