package io.overlap.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What must hold for a result to be published. Immutable: each {@code with} returns a copy. */
public final class Guards {
  private final @Nullable Bound minResult;
  private final @Nullable Bound maxResult;
  private final long minInputRows;
  private final boolean requiresSuccess;

  private Guards(
      @Nullable Bound minResult,
      @Nullable Bound maxResult,
      long minInputRows,
      boolean requiresSuccess) {
    this.minResult = minResult;
    this.maxResult = maxResult;
    this.minInputRows = minInputRows;
    this.requiresSuccess = requiresSuccess;
  }

  /** No condition at all. */
  public static Guards none() {
    return new Guards(null, null, 0, false);
  }

  /** Trips on a result smaller than {@code bound}. */
  public Guards withMinResult(Bound bound) {
    return new Guards(bound, maxResult, minInputRows, requiresSuccess);
  }

  /** Trips on a result larger than {@code bound}. */
  public Guards withMaxResult(Bound bound) {
    return new Guards(minResult, bound, minInputRows, requiresSuccess);
  }

  /** Trips if any input has fewer than {@code rows} rows that hold a key. */
  public Guards withMinInputRows(long rows) {
    if (rows < 0) {
      throw new UsageException("--min-input-rows must be 0 or more, not " + rows + ".");
    }
    return new Guards(minResult, maxResult, rows, requiresSuccess);
  }

  /** Trips, before anything is read, if an input folder has no {@code _SUCCESS}. */
  public Guards withSuccessRequired() {
    return new Guards(minResult, maxResult, minInputRows, true);
  }

  /** The smallest result allowed, if there is one. */
  public Optional<Bound> minResult() {
    return Optional.ofNullable(minResult);
  }

  /** The largest result allowed, if there is one. */
  public Optional<Bound> maxResult() {
    return Optional.ofNullable(maxResult);
  }

  /** The fewest rows with a key that each input may have. */
  public long minInputRows() {
    return minInputRows;
  }

  /** Whether input folders must hold {@code _SUCCESS}. */
  public boolean requiresSuccess() {
    return requiresSuccess;
  }
}
