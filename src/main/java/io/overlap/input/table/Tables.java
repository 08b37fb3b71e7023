package io.overlap.input.table;

import io.overlap.input.Origin;
import io.overlap.input.Source;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.KeyTypes;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Opens inputs as tables, and chooses each one's key. */
public final class Tables {
  private Tables() {}

  /** Files that hold nothing but keys, which {@code keys} reads as they stand. */
  public static Source openKeys(Origin origin, Source keys) {
    Input input = origin.input();
    boolean isComputed = input.keyExpression().isPresent();
    var query = new Query(input, isComputed ? List.of() : List.of(List.of(Query.KEY)), false);
    boolean isBare = !query.hasSql() && input.normalization().isEmpty();
    return new TableSource(origin, new KeyTable(origin, keys), query, isBare ? keys : null);
  }

  /**
   * An input with columns; empty if it is void, with not even their names.
   *
   * @param leader the earlier input whose key this one supplies, if it names none of its own
   */
  public static Optional<Source> open(Origin origin, @Nullable Source leader) {
    Input input = origin.input();
    List<String> wanted = input.key();
    if (wanted.isEmpty() && input.keyExpression().isEmpty() && leader != null) {
      wanted = leader.key().names();
    }
    return table(origin, wanted, leastWidth(input, wanted))
        .map(table -> new TableSource(origin, table, query(input, table, leader), null));
  }

  /** The sources of one job, each with the checks that the others call for. */
  public static List<Source> sideBySide(List<Source> sources) {
    return sources.stream()
        .map(
            source ->
                source instanceof TableSource table
                    ? table.beside(sources.stream().filter(other -> !other.equals(source)).toList())
                    : source)
        .toList();
  }

  /** A void input, as a table with no rows and with the key that the others need of it. */
  public static Source openVoid(Origin origin, @Nullable Source leader) {
    List<String> named = origin.input().key();
    StructType columns =
        leader != null
            ? KeyTypes.sparkSchema(leader.key())
            : ColumnNames.strings(named.isEmpty() ? List.of(Query.KEY) : named);
    List<List<String>> paths = Arrays.stream(columns.fieldNames()).map(List::of).toList();
    var query = new Query(origin.input(), paths, false);
    return new TableSource(origin, new VoidTable(origin.run(), columns), query, null);
  }

  private static Optional<? extends Table> table(Origin origin, List<String> wanted, int width) {
    if (origin.isReadBySpark()) {
      return origin.files().isPresent()
          ? FileTable.open(origin)
          : Optional.of(FrameTable.open(origin));
    }
    return origin.isCsv() ? CsvTable.open(origin, wanted, width) : JsonTable.open(origin, wanted);
  }

  /** The fewest columns that a file with no header must have to supply the key. */
  private static int leastWidth(Input input, List<String> wanted) {
    return input.key().stream()
        .map(name -> name.strip().replaceFirst("(?i)^" + ColumnNames.POSITIONAL, ""))
        .filter(name -> name.matches("[0-9]{1,9}"))
        .map(Integer::valueOf)
        .reduce(wanted.size(), Math::max);
  }

  private static Query query(Input input, Table table, @Nullable Source leader) {
    if (input.keyExpression().isPresent()) {
      return new Query(input, List.of(), false);
    }
    if (!input.key().isEmpty()) {
      return new Query(input, paths(input, table, input.key(), wayOutOfNamedKey(table)), false);
    }
    if (leader == null || !table.hasColumnNames()) {
      return allColumns(input, table);
    }
    List<String> names = leader.key().names();
    boolean pairsByName = leader instanceof TableSource first && first.pairsByName();
    if (!pairsByName
        && table.columns().length() == names.size()
        && names.stream().map(finder(input, table)).anyMatch(Optional::isEmpty)) {
      return allColumns(input, table);
    }
    String wayOut =
        "It must supply the key of %s. Choose with --key, or with --left-key and --right-key."
            .formatted(leader.name());
    return new Query(input, paths(input, table, names, wayOut), false);
  }

  private static Query allColumns(Input input, Table table) {
    List<String> names = Arrays.asList(table.columns().fieldNames());
    if (names.isEmpty()) {
      throw new UsageException(input.location() + " has no column, so it can give no key.");
    }
    return new Query(input, paths(input, table, names, ""), true);
  }

  private static String wayOutOfNamedKey(Table table) {
    return table.hasColumnNames()
        ? "If the inputs name it differently, use --left-key and --right-key."
        : "With --no-header, give positions, as in --key 1.";
  }

  private static List<List<String>> paths(
      Input input, Table table, List<String> names, String wayOut) {
    Set<List<String>> paths = new LinkedHashSet<>();
    Function<String, Optional<List<String>>> finder = finder(input, table);
    for (String name : names) {
      Optional<List<String>> path = finder.apply(name);
      if (path.isEmpty()) {
        throw new UsageException(
            "%s has no column %s. Its columns are %s. %s"
                .formatted(
                    input.location(),
                    Printable.excerpt(name),
                    ColumnNames.listed(ColumnNames.leaves(table.columns())),
                    wayOut));
      }
      if (!paths.add(path.get())) {
        throw new UsageException(
            "The key of %s names %s twice. Name it once."
                .formatted(input.location(), Printable.excerpt(name)));
      }
    }
    return List.copyOf(paths);
  }

  private static Function<String, Optional<List<String>>> finder(Input input, Table table) {
    var columns = new ColumnNames(table.columns(), input.location());
    return name -> {
      boolean isPosition = !table.hasColumnNames() && name.strip().matches("[0-9]+");
      return columns.path(isPosition ? ColumnNames.POSITIONAL + name.strip() : name);
    };
  }
}
