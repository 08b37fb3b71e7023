package io.overlap.store.format;

import io.overlap.kernel.FilterFill;
import io.overlap.kernel.FilterShape;
import io.overlap.model.FilterInfo;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What is known about a filter besides its contents. */
public final class FilterTerms implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A filter is overfilled once its rate is this many times the promised one. */
  private static final double OVERFILL = 1.5;

  private final FilterShape shape;
  private final KeyForm keyForm;
  private final double promisedFpp;
  private final boolean unverifiedRemovals;

  public FilterTerms(FilterShape shape, KeyForm keyForm, double promisedFpp) {
    this(shape, keyForm, promisedFpp, false);
  }

  private FilterTerms(
      FilterShape shape, KeyForm keyForm, double promisedFpp, boolean unverifiedRemovals) {
    this.shape = shape;
    this.keyForm = keyForm;
    this.promisedFpp = promisedFpp;
    this.unverifiedRemovals = unverifiedRemovals;
  }

  public FilterTerms afterUnverifiedRemoval() {
    return new FilterTerms(shape, keyForm, promisedFpp, true);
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

  /** What keeps two filters from being combined, each as in {@code seed (0 and 7)}. */
  public List<String> differencesFrom(FilterTerms other) {
    List<String> differences = new ArrayList<>(shape.differencesFrom(other.shape));
    if (!keyForm.typeName().equals(other.keyForm.typeName())) {
      differences.add(
          "key type (%s and %s)".formatted(keyForm.typeName(), other.keyForm.typeName()));
    }
    if (!keyForm.normalize().equals(other.keyForm.normalize())) {
      differences.add(
          "normalisation (--normalize %s and %s)"
              .formatted(keyForm.stepNames(), other.keyForm.stepNames()));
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
        keyForm.typeName(),
        keyForm.normalize().stream().map(Normalization::toString).toList());
  }
}
