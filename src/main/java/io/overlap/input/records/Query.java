package io.overlap.input.records;

import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.RowText;
import io.overlap.spark.rows.TextType;
import io.overlap.spark.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Which rows of an input are read, and what their key is.
 *
 * @param keyPaths the key's columns, each as the fields that lead to it; none for an expression.
 *     Any columns that only the {@code ranking} needs follow them.
 * @param takesAllColumns whether the key is every column because nobody named any
 * @param isKeyNamed whether the user chose the key, for this input or for the one that it follows
 */
public record Query(
    Run run,
    Input input,
    List<List<String>> keyPaths,
    boolean takesAllColumns,
    boolean isKeyNamed,
    Optional<Ranking> ranking) {
  public static final String KEY = "key";

  /** Starts the names of the fields that a reader adds. */
  public static final String HIDDEN = "_overlap_";

  /** The field that holds a whole record as it is written. */
  public static final String LINE = HIDDEN + "line";

  /** For an input that follows no other. */
  public Query(Run run, Input input, List<List<String>> keyPaths, boolean takesAllColumns) {
    this(
        run,
        input,
        keyPaths,
        takesAllColumns,
        !input.key().isEmpty() || input.keyExpression().isPresent(),
        Optional.empty());
  }

  /** This query, for an input that names no key and supplies that of {@code leader}. */
  public Query following(Query leader) {
    return new Query(run, input, keyPaths, takesAllColumns, leader.isKeyNamed, ranking);
  }

  /** This query with a rank for each key. {@code paths} start with its own. */
  public Query ranked(List<List<String>> paths, Ranking ranks) {
    return new Query(run, input, paths, takesAllColumns, isKeyNamed, Optional.of(ranks));
  }

  /** Whether the rows must pass through Spark SQL. */
  public boolean hasSql() {
    return input.where().isPresent() || input.keyExpression().isPresent() || orderSql().isPresent();
  }

  /** The names of the key's columns in results. */
  List<String> keyNames() {
    return keyPaths.isEmpty()
        ? List.of(KEY)
        : pathsOfKey().stream().map(path -> String.join(".", path)).toList();
  }

  /** The key alone. */
  public Projection keys() {
    return selecting(List.of(), 0, keyColumns());
  }

  /** All of {@code stored} as the row. Those fields that are the key are not copied for it. */
  public Projection rows(StructType stored) {
    if (keyPaths.isEmpty()
        || orderSql().isPresent()
        || keyPaths.stream().anyMatch(path -> path.size() > 1)) {
      return selecting(List.of(functions.col("*")), stored.length(), keyColumns());
    }
    var names = new ColumnNames(stored, input.location());
    return new Projection(
        hasSql() ? Optional.of(this::filter) : Optional.empty(),
        stored.length(),
        keyPaths.stream().map(path -> names.indexOf(path.get(0))).toList());
  }

  /** The wanted columns of {@code stored} as the row. The key and the SQL may use any. */
  public Projection rows(StructType stored, Predicate<String> isWanted) {
    List<String> names = Stream.of(stored.fieldNames()).filter(isWanted).toList();
    if (names.size() == stored.length()) {
      return rows(stored);
    }
    List<Column> row = names.stream().map(name -> ColumnNames.column(List.of(name))).toList();
    List<Integer> key =
        keyPaths.stream().map(path -> path.size() == 1 ? names.indexOf(path.get(0)) : -1).toList();
    return key.isEmpty() || key.contains(-1)
        ? selecting(row, row.size(), keyColumns())
        : new Projection(
            Optional.of(frame -> filter(frame).select(row.toArray(Column[]::new))),
            row.size(),
            key);
  }

  /** The first field of {@code stored} alone as the row. */
  public Projection firstField(StructType stored) {
    return hasSql()
        ? selecting(List.of(ColumnNames.column(List.of(stored.fieldNames()[0]))), 1, keyColumns())
        : new Projection(Optional.empty(), 1, rows(stored).keyOrdinals());
  }

  /** The {@code rowWidth} fields of {@code row}, then the key's expression or else {@code key}. */
  public Projection selecting(List<Column> row, int rowWidth, List<Column> key) {
    int keyWidth = Math.max(1, keyPaths.size()) + (orderSql().isPresent() ? 1 : 0);
    return new Projection(
        Optional.of(frame -> select(filter(frame), row, key)),
        rowWidth,
        IntStream.range(rowWidth, rowWidth + keyWidth).boxed().toList());
  }

  /** Whether the SQL may use a column of this name. It errs only by saying yes. */
  public Predicate<String> mentions() {
    return mentionedIn(
        input.where().orElse("")
            + " "
            + input.keyExpression().orElse("")
            + " "
            + orderSql().orElse(""));
  }

  /** Whether the key may be made from a column of this name. */
  public Predicate<String> isInKey() {
    Set<String> key = keyPaths.stream().map(path -> path.get(0)).collect(Collectors.toSet());
    return mentionedIn(input.keyExpression().orElse("")).or(key::contains);
  }

  /** Whether the key or the SQL may use a column of this name. */
  public Predicate<String> uses() {
    return mentions().or(isInKey());
  }

  /**
   * The columns of which a file must have at least one from each list: each column of the key, or
   * those that its expression names.
   */
  public List<List<List<String>>> required(List<String> columns) {
    if (input.hasOptionalKey()) {
      return List.of();
    }
    List<List<String>> named =
        columns.stream()
            .filter(mentionedIn(input.keyExpression().orElse("")))
            .map(List::of)
            .toList();
    return named.isEmpty() ? pathsOfKey().stream().map(List::of).toList() : List.of(named);
  }

  /** Refuses a file that lacks what is {@link #required}. */
  public void checkFileHasKey(List<String> columns, Predicate<List<String>> has, Path file) {
    for (List<List<String>> alternatives : required(columns)) {
      if (alternatives.stream().noneMatch(has)) {
        throw lacksKey(file, String.join(".", alternatives.get(0)));
      }
    }
  }

  public static UsageException lacksKey(Path file, String column) {
    return new UsageException(
        ("%s has no column %s, which the key needs and other files have. If it was renamed, use"
                + " --key-expr 'coalesce(OLD, NEW)'. If the file rightly lacks it, add --optional-key.")
            .formatted(Storage.display(file), Printable.excerpt(column)));
  }

  private Dataset<Row> filter(Dataset<Row> frame) {
    return input
        .where()
        .map(sql -> explained("--where", frame, () -> where(frame, sql)))
        .orElse(frame);
  }

  /** A timestamp in nanoseconds is held as text, which the condition would compare as text. */
  private static Dataset<Row> where(Dataset<Row> frame, String sql) {
    List<Column> seen = new ArrayList<>();
    List<Column> kept = new ArrayList<>();
    for (StructField field : frame.schema().fields()) {
      Column value = ColumnNames.column(List.of(field.name()));
      TextType type = TextType.of(field.metadata()).orElse(TextType.UUID);
      if (type == TextType.UUID || type == TextType.TIME || RowText.isNested(field.dataType())) {
        seen.add(value);
        kept.add(value);
      } else {
        String hidden = HIDDEN + kept.size();
        seen.add(
            value
                .cast(type == TextType.NANOS ? "timestamp" : "timestamp_ntz")
                .as(field.name(), Metadata.empty()));
        seen.add(value.as(hidden));
        kept.add(functions.col(hidden).as(field.name()));
      }
    }
    return seen.size() == kept.size()
        ? frame.where(sql)
        : frame.select(seen.toArray(Column[]::new)).where(sql).select(kept.toArray(Column[]::new));
  }

  private static Predicate<String> mentionedIn(String sql) {
    String text = sql.toLowerCase(Locale.ROOT).replace("``", "`");
    // A * after "(", "," or "." is not a multiplication, and may stand for all columns.
    if (Pattern.compile("[(,.]\\s*\\*").matcher(text).find()) {
      return name -> true;
    }
    return name -> hasWord(text, name.toLowerCase(Locale.ROOT));
  }

  /** Whether {@code sql} spells out a column of this name. A bare number is no name. */
  public static boolean names(String sql, String column) {
    String text = sql.toLowerCase(Locale.ROOT).replace("``", "`");
    String name = column.toLowerCase(Locale.ROOT);
    return text.contains("`" + name + "`") || (!name.matches("[0-9.]+") && hasWord(text, name));
  }

  private static boolean hasWord(String text, String word) {
    return text.contains(word)
        && Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)").matcher(text).find();
  }

  private List<List<String>> pathsOfKey() {
    return keyPaths.subList(0, keyPaths.size() - ranking.map(Ranking::addedPaths).orElse(0));
  }

  private Optional<String> orderSql() {
    return ranking.flatMap(Ranking::sql);
  }

  private Optional<Column> orderColumn(Dataset<Row> frame) {
    return orderSql().map(sql -> explained("--order-by", frame, () -> Ranking.column(frame, sql)));
  }

  private List<Column> keyColumns() {
    return keyPaths.stream().map(ColumnNames::column).toList();
  }

  private Dataset<Row> select(Dataset<Row> frame, List<Column> row, List<Column> key) {
    List<Column> columns = new ArrayList<>(row);
    List<Column> order = orderColumn(frame).stream().toList();
    if (input.keyExpression().isEmpty()) {
      columns.addAll(key);
      columns.addAll(order);
      return explained("--key", frame, () -> frame.select(columns.toArray(Column[]::new)));
    }
    Dataset<Row> selected =
        explained(
            "--key-expr",
            frame,
            () -> {
              columns.add(functions.expr(input.keyExpression().orElseThrow()).as(KEY));
              columns.addAll(order);
              return frame.select(columns.toArray(Column[]::new));
            });
    if (!InternalRows.keepsRows(frame, selected)) {
      throw new UsageException(
          "--key-expr must give one key for each row, so it can hold no aggregate, window or"
              + " generator such as explode.");
    }
    return selected;
  }

  private <T> T explained(String option, Dataset<Row> frame, Run.Step<T> step) {
    try {
      return SparkErrors.opening(
          input, "Cannot apply %s to %s".formatted(option, input.location()), step);
    } catch (OverlapException failure) {
      List<String> names =
          ColumnNames.leaves(frame.schema()).stream()
              .filter(name -> !name.startsWith(HIDDEN))
              .toList();
      throw new UsageException(
          "%s Its columns are %s."
              .formatted(
                  // Spark's suggestions include the fields that readers add.
                  StringUtils.substringBefore(failure.getMessage(), " Did you mean"),
                  ColumnNames.listed(names)),
          failure.getCause());
    }
  }
}
