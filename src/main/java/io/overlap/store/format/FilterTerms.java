package io.overlap.store.format;

import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.model.FilterInfo;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.internal.Printable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A filter's metadata: its shape, key form and promised rate. */
public final class FilterTerms implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A filter is overfilled once its rate is this many times the promised one. */
  private static final double OVERFILL = 1.5;

  private final FilterShape shape;
  private final KeyForm keyForm;
  private final double promisedFpp;
  private final boolean unverifiedRemovals;
  private final String[] columnNames;

  public FilterTerms(FilterShape shape, KeyForm keyForm, double promisedFpp) {
    this(shape, keyForm, promisedFpp, false, new String[0]);
  }

  private FilterTerms(
      FilterShape shape,
      KeyForm keyForm,
      double promisedFpp,
      boolean unverifiedRemovals,
      String[] columnNames) {
    this.columnNames = columnNames;
    this.shape = shape;
    this.keyForm = keyForm;
    this.promisedFpp = promisedFpp;
    this.unverifiedRemovals = unverifiedRemovals;
  }

  public FilterTerms afterUnverifiedRemoval() {
    return new FilterTerms(shape, keyForm, promisedFpp, true, columnNames);
  }

  /** These terms with a name for each column of the key. A key of one column needs none. */
  public FilterTerms withColumnNames(List<String> names) {
    String[] kept = keyForm.columns() > 1 ? names.toArray(String[]::new) : new String[0];
    return new FilterTerms(shape, keyForm, promisedFpp, unverifiedRemovals, kept);
  }

  /** The names of the key's columns in order, or none if they were not recorded. */
  public List<String> columnNames() {
    return List.of(columnNames);
  }

  public FilterShape shape() {
    return shape;
  }

  public KeyForm keyForm() {
    return keyForm;
  }

  public double promisedFpp() {
    return promisedFpp;
  }

  public boolean unverifiedRemovals() {
    return unverifiedRemovals;
  }

  /**
   * The differences that prevent combining two filters, each written like {@code seed (0 and 7)}.
   */
  public List<String> differencesFrom(FilterTerms other) {
    List<String> differences = new ArrayList<>(shape.differencesFrom(other.shape));
    if (!Printable.typeName(keyForm).equals(Printable.typeName(other.keyForm))) {
      differences.add(
          "key type (%s and %s)"
              .formatted(Printable.typeName(keyForm), Printable.typeName(other.keyForm)));
    }
    if (columnNames.length > 0
        && other.columnNames.length > 0
        && !Arrays.equals(columnNames, other.columnNames)) {
      differences.add("key columns (%s and %s)".formatted(columnNames(), other.columnNames()));
    }
    if (!keyForm.normalize().equals(other.keyForm.normalize())) {
      differences.add(
          "normalization (--normalize %s and %s)"
              .formatted(Printable.stepNames(keyForm), Printable.stepNames(other.keyForm)));
    }
    return differences;
  }

  public FilterInfo describe(FilterFill fill, long exceptions) {
    return new FilterInfo(
        shape.kind(),
        shape.cells(),
        shape.hashes(),
        shape.seed(),
        shape.shards(),
        shape.bytes(),
        (double) fill.usedCells() / shape.cells(),
        fill.estimatedKeys(shape),
        fill.rate(),
        promisedFpp,
        fill.rate() > OVERFILL * promisedFpp,
        fill.saturatedCells(),
        exceptions,
        unverifiedRemovals,
        Printable.typeName(keyForm),
        columnNames(),
        keyForm.normalize().stream().map(Normalization::toString).toList());
  }
}
