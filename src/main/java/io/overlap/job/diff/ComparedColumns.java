package io.overlap.job.diff;

import io.overlap.input.Source;
import io.overlap.input.equality.CommonFields;
import io.overlap.input.equality.CommonType;
import io.overlap.input.equality.FieldPair;
import io.overlap.input.equality.ValueRules;
import io.overlap.input.equality.ValueType;
import io.overlap.input.records.ColumnNames;
import io.overlap.input.records.Rows;
import io.overlap.job.diff.ColumnChoice.Named;
import io.overlap.job.lifecycle.Job;
import io.overlap.model.DiffOptions;
import io.overlap.model.Tolerance;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** Applies the options of a diff to the columns of its tables. */
final class ComparedColumns {
  private final Job job;
  private final DiffOptions options;
  private final ColumnChoice choice;
  private final List<Named> ignored;
  private final List<Named> only;
  private final List<Optional<Named>> key;
  private final List<FieldPair> kept;
  private final Table old;
  private final Table next;

  /** The rows that are read of one table, and where each of its columns is in them, or -1. */
  private record Table(Rows rows, StructType schema, List<Integer> places) {
    int placeOf(int column) {
      return column < 0 ? -1 : places.get(column);
    }

    ValueType typeOf(int column) {
      return placeOf(column) < 0 ? ValueType.NULL : ValueType.of(schema.fields()[placeOf(column)]);
    }
  }

  /** Refuses names that no table has, and columns that cannot be paired. */
  ComparedColumns(Job job, DiffOptions options, boolean isKeyed) {
    this.job = job;
    this.options = options;
    Source oldSource = job.sources().get(0);
    Source newSource = job.sources().get(1);
    choice = new ColumnChoice(oldSource, newSource, options);
    ignored = options.ignored().stream().map(name -> choice.named("--ignore", name)).toList();
    only = options.columns().stream().map(name -> choice.named("--columns", name)).toList();
    boolean isComputed = job.request().inputs().get(0).keyExpression().isPresent();
    key =
        oldSource.key().names().stream()
            .map(name -> isComputed ? Optional.<Named>empty() : choice.ofKey(name))
            .toList();
    kept = choice.pairs().stream().filter(this::isKept).toList();
    checkPaired(isKeyed);
    Rows oldRows = read(oldSource, choice.oldNames(), FieldPair::old);
    Rows newRows = read(newSource, choice.newNames(), FieldPair::next);
    old = table(oldRows, oldSource.hasColumns() ? oldRows : newRows, choice.oldNames());
    next = table(newRows, newSource.hasColumns() ? newRows : oldRows, choice.newNames());
  }

  Rows oldRows() {
    return old.rows;
  }

  Rows newRows() {
    return next.rows;
  }

  /** For each column of the key, its index among the {@link #fields}, or -1. */
  List<Integer> keyColumns() {
    return key.stream()
        .map(
            part ->
                part.filter(named -> named.field() == null)
                    .map(named -> kept.indexOf(named.column()))
                    .orElse(-1))
        .toList();
  }

  /** The columns of the result. {@code adjust} is applied to the common type of each. */
  CommonFields fields(boolean lacksNulls, UnaryOperator<CommonType> adjust) {
    Map<Named, List<Tolerance>> tolerances = new HashMap<>();
    options.columnTolerances().forEach((name, allowed) -> tolerances.put(tolerated(name), allowed));
    List<CommonFields.Field> fields = new ArrayList<>();
    for (FieldPair column : kept) {
      Map<List<String>, List<Tolerance>> tolerated = new HashMap<>();
      if (!options.tolerances().isEmpty()) {
        tolerated.put(List.of(), options.tolerances());
      }
      tolerances.forEach(
          (named, allowed) ->
              paths(List.of(named), column).forEach(path -> tolerated.put(path, allowed)));
      List<List<String>> compared = paths(only, column);
      var rules =
          new ValueRules(
              paths(ignored, column),
              compared.contains(List.of()) ? List.of() : compared,
              tolerated,
              options.valueNormalization(),
              lacksNulls);
      String name = choice.nameOf(column);
      CommonType common =
          adjust.apply(
              CommonType.of(name, old.typeOf(column.old()), next.typeOf(column.next()), rules));
      fields.add(
          new CommonFields.Field(
              name,
              new FieldPair(old.placeOf(column.old()), next.placeOf(column.next())),
              only.isEmpty() || !compared.isEmpty() ? common : common.matchingAll()));
    }
    return CommonFields.of(old.schema, next.schema, fields);
  }

  private boolean isKept(FieldPair column) {
    return ignored.stream().noneMatch(one -> one.column().equals(column) && one.field() == null)
        && (only.isEmpty()
            || only.stream().anyMatch(one -> one.column().equals(column))
            || (column.next() >= 0
                && key.stream()
                    .flatMap(Optional::stream)
                    .anyMatch(one -> one.column().equals(column))));
  }

  /** In JSON, a field that no record has is null. */
  private void checkPaired(boolean isKeyed) {
    String unpaired = onlyIn(0, FieldPair::next) + onlyIn(1, FieldPair::old);
    if (!unpaired.isEmpty()) {
      // With no key to find it by, the header is the first line, whatever that holds.
      boolean mayLackHeader =
          !isKeyed
              && job.sources().stream()
                  .map(Source::format)
                  .anyMatch(Set.of(Formats.CSV, Formats.TSV)::contains);
      throw new UsageException(
          "The columns differ. %sTo compare the others, name those in --ignore. To pair two, use --rename OLD=NEW.%s"
              .formatted(
                  unpaired,
                  mayLackHeader
                      ? " If a first line is data or a title, give --no-header or --skip-lines."
                      : ""));
    }
    if (kept.isEmpty()) {
      throw new UsageException("--ignore leaves no column to compare.");
    }
  }

  private String onlyIn(int input, ToIntFunction<FieldPair> inOther) {
    List<String> names =
        kept.stream().filter(column -> inOther.applyAsInt(column) < 0).map(choice::nameOf).toList();
    return names.isEmpty() || job.sources().get(1 - input).format().equals(Formats.JSONL)
        ? ""
        : "Only %s has %s. ".formatted(job.sources().get(input).name(), ColumnNames.listed(names));
  }

  private Rows read(Source source, List<String> names, ToIntFunction<FieldPair> index) {
    Set<String> wanted = new HashSet<>();
    kept.stream().mapToInt(index).filter(i -> i >= 0).forEach(i -> wanted.add(names.get(i)));
    return source.rowsToCompare(wanted::contains);
  }

  // The header of CSV can have a name twice.
  private static Table table(Rows rows, Rows typed, List<String> names) {
    List<String> read = List.of(typed.schema().fieldNames());
    return new Table(
        rows,
        typed.schema(),
        FieldPair.of(names, read, List.of(), false).stream().map(FieldPair::next).toList());
  }

  private Named tolerated(String name) {
    Named named = choice.named("--tolerance", name);
    FieldPair column = named.column();
    if (!kept.contains(column)) {
      return named;
    }
    for (List<String> path : paths(List.of(named), column)) {
      ValueType type = old.typeOf(column.old()).at(path).or(next.typeOf(column.next()).at(path));
      if (!type.mayHoldNumbers()) {
        throw new UsageException(
            "--tolerance is for numbers, and %s is %s."
                .formatted(Printable.excerpt(name), type.kindName()));
      }
    }
    return named;
  }

  /**
   * The path within {@code column} of each of {@code named} that is this column, whose path is
   * empty, or a field inside it.
   */
  private List<List<String>> paths(List<Named> named, FieldPair column) {
    List<List<String>> paths = new ArrayList<>();
    for (Named one : named) {
      String field = one.field();
      if (!one.column().equals(column)) {
        continue;
      }
      List<List<String>> found =
          field == null
              ? List.of(List.of())
              : typesOf(one.column()).flatMap(type -> type.path(field).stream()).toList();
      if (found.isEmpty()) {
        throw ColumnChoice.unknown(one.option(), one.name(), leaves());
      }
      paths.addAll(found);
    }
    return paths;
  }

  private Stream<ValueType> typesOf(FieldPair column) {
    return Stream.of(old.typeOf(column.old()), next.typeOf(column.next()));
  }

  private List<String> leaves() {
    return kept.stream()
        .flatMap(column -> typesOf(column).flatMap(type -> type.leaves(choice.nameOf(column))))
        .distinct()
        .toList();
  }
}
