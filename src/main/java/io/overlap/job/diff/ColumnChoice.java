package io.overlap.job.diff;

import io.overlap.input.Source;
import io.overlap.input.equality.FieldPair;
import io.overlap.input.records.ColumnNames;
import io.overlap.model.DiffOptions;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pairs the columns of two tables, and finds those that the options name. It goes by names alone,
 * so that a column which is left out need not be readable.
 */
final class ColumnChoice {
  private final Source oldSource;
  private final Source newSource;
  private final List<String> oldNames;
  private final List<String> newNames;
  private final List<FieldPair> renamed = new ArrayList<>();
  private final List<FieldPair> pairs;

  /**
   * What a name in an option stands for.
   *
   * @param field the rest of the name, if it is that of a nested field
   */
  record Named(String option, String name, FieldPair column, @Nullable String field) {}

  ColumnChoice(Source oldSource, Source newSource, DiffOptions options) {
    this.oldSource = oldSource;
    this.newSource = newSource;
    oldNames = (oldSource.hasColumns() ? oldSource : newSource).columnNames();
    newNames = newSource.hasColumns() ? newSource.columnNames() : oldNames;
    if (oldSource.hasColumns() && newSource.hasColumns()) {
      options.renames().forEach(this::rename);
      pairKeyColumns();
    }
    pairs = FieldPair.of(oldNames, newNames, renamed, true);
  }

  List<FieldPair> pairs() {
    return pairs;
  }

  List<String> oldNames() {
    return oldNames;
  }

  List<String> newNames() {
    return newNames;
  }

  /** The name that a column has in the result. */
  String nameOf(FieldPair column) {
    return column.names(oldNames, newNames).get(0);
  }

  /** Refuses a name that neither table has. */
  Named named(String option, String name) {
    return find(option, name)
        .orElseThrow(
            () ->
                unknown(
                    option,
                    name,
                    Stream.concat(oldNames.stream(), newNames.stream()).distinct().toList()));
  }

  static UsageException unknown(String option, String name, List<String> columns) {
    return new UsageException(
        "%s names %s, which neither table has. Their columns are %s."
            .formatted(option, Printable.excerpt(name), ColumnNames.listed(columns)));
  }

  /** The column that holds a part of the old table's key. */
  Optional<Named> ofKey(String name) {
    return start(oldNames, oldSource, name)
        .map(start -> new Named("--key", name, pairs.get(start.index()), start.rest()));
  }

  /**
   * A name may be a renamed column's in one table and another column's in the other table. That
   * other column is meant, since the renamed one has a second name.
   */
  private Optional<Named> find(String option, String name) {
    Optional<Named> old =
        start(oldNames, oldSource, name)
            .map(start -> new Named(option, name, pairs.get(start.index()), start.rest()));
    Optional<Named> next =
        start(newNames, newSource, name)
            .map(start -> new Named(option, name, pairWithNew(start.index()), start.rest()));
    if (old.isEmpty() || next.isEmpty()) {
      return old.or(() -> next);
    }
    boolean isExactlyNew = newNames.contains(name) && !oldNames.contains(name);
    boolean isOldRenamed =
        renamed.contains(old.get().column) && !renamed.contains(next.get().column);
    return isExactlyNew || isOldRenamed ? next : old;
  }

  private FieldPair pairWithNew(int index) {
    return pairs.stream().filter(pair -> pair.next() == index).findFirst().orElseThrow();
  }

  private static Optional<ColumnNames.Start> start(List<String> names, Source of, String name) {
    boolean isPosition = !of.columns().areNamed() && name.strip().matches("[0-9]+");
    return new ColumnNames(names, of.name())
        .firstOf(isPosition ? ColumnNames.POSITIONAL + name.strip() : name);
  }

  private void rename(String oldName, String newName) {
    var pair =
        new FieldPair(indexIn(oldNames, oldSource, oldName), indexIn(newNames, newSource, newName));
    if (!isFree(pair)) {
      throw new UsageException(
          "--rename names %s or %s twice. Give each column one partner."
              .formatted(Printable.excerpt(oldName), Printable.excerpt(newName)));
    }
    renamed.add(pair);
  }

  private boolean isFree(FieldPair pair) {
    return renamed.stream().noneMatch(one -> one.old() == pair.old() || one.next() == pair.next());
  }

  private static int indexIn(List<String> names, Source source, String name) {
    return start(names, source, name)
        .filter(start -> start.rest() == null)
        .orElseThrow(
            () ->
                new UsageException(
                    "--rename takes OLD=NEW, and %s has no column %s. Its columns are %s."
                        .formatted(
                            source.name(), Printable.excerpt(name), ColumnNames.listed(names))))
        .index();
  }

  /** Key columns pair by position, where each table lacks the other's name. */
  private void pairKeyColumns() {
    var old = new ColumnNames(oldNames, oldSource.name());
    var next = new ColumnNames(newNames, newSource.name());
    IntStream.range(0, newSource.key().size())
        .forEach(
            part -> {
              String oldName = oldSource.key().names().get(part);
              String newName = newSource.key().names().get(part);
              var pair = new FieldPair(old.indexOf(oldName), next.indexOf(newName));
              if (pair.old() >= 0
                  && pair.next() >= 0
                  && old.indexOf(newName) < 0
                  && next.indexOf(oldName) < 0
                  && isFree(pair)) {
                renamed.add(pair);
              }
            });
  }
}
