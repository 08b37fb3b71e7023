package io.overlap.model;

import io.overlap.model.internal.Printable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code diff} compares, and how it presents the changes. A column is named as in either
 * table, and dots reach nested fields. Immutable: each {@code with} checks its value and copies.
 */
public final class DiffOptions implements Cloneable {
  /** The most sample rows of each kind of change. */
  public static final int MAX_SAMPLES = 100;

  private static final List<Normalization> VALUE_STEPS =
      List.of(Normalization.TRIM, Normalization.LOWER, Normalization.NFC);

  private List<String> columns = List.of();
  private List<String> ignored = List.of();
  private Map<String, String> renames = Map.of();
  private List<Tolerance> tolerances = List.of();
  private Map<String, List<Tolerance>> columnTolerances = Map.of();
  private List<Normalization> valueNormalization = List.of();
  private boolean isApproximate;
  private boolean givesCells;
  private int samples;
  private @Nullable String page;
  private boolean pageOverwrites;

  private DiffOptions() {}

  /** Compares all columns exactly, and gives whole rows, no samples and no page. */
  public static DiffOptions defaults() {
    return new DiffOptions();
  }

  /** Compares only these columns. The result has them and those of the key. */
  public DiffOptions withColumns(List<String> names) {
    return with(copy -> copy.columns = List.copyOf(names));
  }

  /** Neither compares nor writes these columns. */
  public DiffOptions withIgnored(List<String> names) {
    return with(copy -> copy.ignored = List.copyOf(names));
  }

  /** Pairs a column of the old table with one of another name in the new. Earlier renames stay. */
  public DiffOptions withRename(String oldName, String newName) {
    Map<String, String> more = new LinkedHashMap<>(renames);
    if (more.put(oldName, newName) != null) {
      throw new UsageException(
          "--rename names %s twice. Give it one new name.".formatted(Printable.excerpt(oldName)));
    }
    return with(copy -> copy.renames = Collections.unmodifiableMap(more));
  }

  /** Adds a tolerance for all columns that have none of their own. Any one of several suffices. */
  public DiffOptions withTolerance(Tolerance tolerance) {
    return with(copy -> copy.tolerances = plus(tolerances, tolerance));
  }

  /** Adds a tolerance for one column. Any one of several suffices. */
  public DiffOptions withTolerance(String column, Tolerance tolerance) {
    Map<String, List<Tolerance>> more = new LinkedHashMap<>(columnTolerances);
    more.put(column, plus(more.getOrDefault(column, List.of()), tolerance));
    return with(copy -> copy.columnTolerances = Collections.unmodifiableMap(more));
  }

  /** Rewrites compared text, which the result then holds. The steps cannot be digests. */
  public DiffOptions withValueNormalization(List<Normalization> steps) {
    if (!VALUE_STEPS.containsAll(steps)) {
      throw new UsageException("--normalize-values takes the steps trim, lower and nfc.");
    }
    return with(copy -> copy.valueNormalization = List.copyOf(steps));
  }

  /**
   * Shuffles a 128-bit digest of each row in place of the row, and reads the rows that differ
   * again. A change is missed only if two different rows get the same digest.
   */
  public DiffOptions withApproximation() {
    return with(copy -> copy.isApproximate = true);
  }

  /** Whether rows are compared by their digests. */
  public boolean isApproximate() {
    return isApproximate;
  }

  /**
   * Gives a row for each changed cell: the key's columns, {@code column}, {@code before} and {@code
   * after}. The size of the result is still the number of rows that differ.
   */
  public DiffOptions withCells() {
    return with(copy -> copy.givesCells = true);
  }

  /**
   * Puts rows of each kind of change into the report and the page. By default they hold no value.
   */
  public DiffOptions withSamples(int count) {
    if (count < 0 || count > MAX_SAMPLES) {
      throw new UsageException(
          "--samples must be from 0 to %s, not %s. To get every row, use -o."
              .formatted(MAX_SAMPLES, count));
    }
    return with(copy -> copy.samples = count);
  }

  /**
   * Writes a page about the changes as one HTML file, on any Hadoop file system, even if a guard
   * trips.
   */
  public DiffOptions withPage(String location) {
    if (location.isEmpty()) {
      throw new UsageException("The page's name is empty. Give --html a file.");
    }
    return with(copy -> copy.page = location);
  }

  /** Lets the page replace any file. By default it replaces only an earlier page. */
  public DiffOptions withPageOverwrite() {
    return with(copy -> copy.pageOverwrites = true);
  }

  /** The columns that are compared, or none if all are. */
  public List<String> columns() {
    return columns;
  }

  /** The columns that are left out. */
  public List<String> ignored() {
    return ignored;
  }

  /** The new name of each renamed column, by its old name. */
  public Map<String, String> renames() {
    return renames;
  }

  /** The tolerances of all columns that have none of their own. */
  public List<Tolerance> tolerances() {
    return tolerances;
  }

  /** The tolerances of single columns. */
  public Map<String, List<Tolerance>> columnTolerances() {
    return columnTolerances;
  }

  /** How compared text is rewritten. */
  public List<Normalization> valueNormalization() {
    return valueNormalization;
  }

  /** Whether the result is changed cells, and not rows. */
  public boolean givesCells() {
    return givesCells;
  }

  /** The most sample rows of each kind of change. */
  public int samples() {
    return samples;
  }

  /** Where the page is written, if anywhere. */
  public Optional<String> page() {
    return Optional.ofNullable(page);
  }

  /** Whether the page may replace any file. */
  public boolean pageOverwrites() {
    return pageOverwrites;
  }

  private static List<Tolerance> plus(List<Tolerance> some, Tolerance another) {
    return Stream.concat(some.stream(), Stream.of(another)).toList();
  }

  private DiffOptions with(Consumer<DiffOptions> change) {
    try {
      var copy = (DiffOptions) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
