package io.overlap.input;

import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Columns;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Query;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the key of an input: the columns that were named, those of an earlier input, or all. */
record KeyChoice(Origin origin, Columns columns) {
  /**
   * {@code leader} is the earlier input whose key this one supplies, if it names none of its own.
   */
  Query query(@Nullable Source leader) {
    Input input = origin.input();
    if (input.keyExpression().isPresent()) {
      return new Query(origin.run(), input, List.of(), false);
    }
    if (!input.key().isEmpty()) {
      return named(
          input.key(),
          columns.areNamed()
              ? "If the inputs name it differently, use --left-key and --right-key, or a form such as --input3-key."
              : "With --no-header, give positions, as in --key 1.");
    }
    return leader == null ? allColumns() : supplying(leader).following(leader.query());
  }

  private Query supplying(Source leader) {
    if (!columns.areNamed()) {
      return allColumns();
    }
    List<String> names = leader.key().names();
    boolean pairsByName = leader.query().takesAllColumns() && leader.records().columns().areNamed();
    if (!pairsByName
        && columns.schema().length() == names.size()
        && names.stream().map(finder()).anyMatch(Optional::isEmpty)) {
      return allColumns();
    }
    return named(
        names,
        "It must supply the key of %s. Choose with --key, or with --left-key and --right-key."
            .formatted(leader.name()));
  }

  private Query allColumns() {
    List<String> names = Arrays.asList(columns.schema().fieldNames());
    if (names.isEmpty()) {
      throw new UsageException(
          origin.input().location() + " has no column, so it can give no key.");
    }
    return new Query(origin.run(), origin.input(), named(names, "").keyPaths(), true);
  }

  private Query named(List<String> names, String wayOut) {
    String location = origin.input().location();
    Set<List<String>> paths = new LinkedHashSet<>();
    Function<String, Optional<List<String>>> finder = finder();
    for (String name : names) {
      Optional<List<String>> path = finder.apply(name);
      if (path.isEmpty()) {
        throw new UsageException(
            "%s has no column %s. Its columns are %s. %s"
                .formatted(
                    location,
                    Printable.excerpt(name),
                    ColumnNames.listed(ColumnNames.leaves(columns.schema())),
                    wayOut));
      }
      if (!paths.add(path.get())) {
        throw new UsageException(
            "The key of %s names %s twice. Name it once."
                .formatted(location, Printable.excerpt(name)));
      }
    }
    return new Query(origin.run(), origin.input(), List.copyOf(paths), false);
  }

  private Function<String, Optional<List<String>>> finder() {
    return finder(columns, origin.input().location());
  }

  /** Finds the path of a column by its name or, where columns have none, by its position. */
  static Function<String, Optional<List<String>>> finder(Columns columns, String location) {
    var names = new ColumnNames(columns.schema(), location);
    return name -> {
      boolean isPosition = !columns.areNamed() && name.strip().matches("[0-9]+");
      return names.path(isPosition ? ColumnNames.POSITIONAL + name.strip() : name);
    };
  }
}
