package io.overlap.input;

import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Query;
import io.overlap.input.records.RankKinds;
import io.overlap.input.records.Ranking;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.rows.RowText;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Applies {@code --order-by} to the inputs of a job, so that each key comes with its row's rank.
 */
public final class OrderBy {
  private OrderBy() {}

  /** Must be called before {@code sources} are read. {@code values} names columns, or is SQL. */
  public static void apply(Run run, List<Source> sources, String values) {
    var kinds = new RankKinds(run);
    sources.stream()
        .filter(Source::hasColumns)
        .forEach(source -> source.readBy(ranked(source, values, kinds)));
  }

  /** Once all rows are read, throws if they had ranks that cannot be compared. */
  public static void check(List<Source> sources) {
    sources.forEach(source -> source.query().ranking().ifPresent(one -> one.kinds().check()));
  }

  private static Query ranked(Source source, String values, RankKinds kinds) {
    Query query = source.query();
    boolean hasKeyExpression = query.input().keyExpression().isPresent();
    if (query.takesAllColumns() || (source.records().asKeys().isPresent() && !hasKeyExpression)) {
      throw new UsageException(
          ("--order-by chooses among rows that share a key, but the key of %s is its whole row."
                  + " Name the key's columns with --key.")
              .formatted(source.name()));
    }
    Optional<List<List<String>>> columns = columns(source, values);
    columns.ifPresent(paths -> paths.forEach(path -> checkNotJsonObject(source, path)));
    if (columns.isEmpty() || hasKeyExpression) {
      String sql = columns.map(OrderBy::asSql).orElse(values);
      int place = Math.max(1, query.keyPaths().size());
      return query.ranked(
          query.keyPaths(), new Ranking(List.of(place), 0, Optional.of(sql), kinds));
    }
    List<List<String>> paths =
        Stream.concat(query.keyPaths().stream(), columns.get().stream()).distinct().toList();
    List<Integer> places = columns.get().stream().map(paths::indexOf).toList();
    int added = paths.size() - query.keyPaths().size();
    return query.ranked(paths, new Ranking(places, added, Optional.empty(), kinds));
  }

  /** The path of each column, if {@code values} is one name or several with commas between. */
  private static Optional<List<List<String>>> columns(Source source, String values) {
    Function<String, Optional<List<String>>> finder =
        KeyChoice.finder(source.columns(), source.name());
    List<Optional<List<String>>> found =
        finder.apply(values).isPresent()
            ? List.of(finder.apply(values))
            : Stream.of(values.split(",", -1)).map(finder).toList();
    return found.stream().allMatch(Optional::isPresent)
        ? Optional.of(found.stream().map(Optional::orElseThrow).toList())
        : Optional.empty();
  }

  private static void checkNotJsonObject(Source source, List<String> path) {
    Columns columns = source.columns();
    if (source.format().equals(Formats.JSONL)
        && RowText.isNested(ColumnNames.field(columns.schema(), path).dataType())) {
      throw new UsageException(
          "The field %s of %s is nested. Give --order-by the values in it, as in a.day,a.seq or a[0]."
              .formatted(Printable.excerpt(String.join(".", path)), source.name()));
    }
  }

  private static String asSql(List<List<String>> paths) {
    return paths.stream().map(ColumnNames::quoted).collect(Collectors.joining(", "));
  }
}
