package io.overlap.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which row of each key a {@code dedupe} keeps. Immutable: each {@code with} returns a copy. */
public final class DedupeOptions {
  private final KeptRow kept;
  private final @Nullable String orderBy;

  private DedupeOptions(KeptRow kept, @Nullable String orderBy) {
    this.kept = kept;
    this.orderBy = orderBy;
  }

  /** Keeps the first or the last row, in the order of the inputs. */
  public static DedupeOptions keeping(KeptRow kept) {
    return new DedupeOptions(kept, null);
  }

  /**
   * Orders each key's rows by these values, lowest first, and only then as the inputs have them.
   * They are columns or SQL expressions, with commas between them. Null is lowest. Text must be a
   * number or an ISO date or time, and is ordered as one. The inputs must name a key.
   */
  public DedupeOptions withOrderBy(String values) {
    if (values.isBlank()) {
      throw new UsageException("--order-by is empty. Give a column, or SQL.");
    }
    return new DedupeOptions(kept, values);
  }

  /** What {@link #withOrderBy} was given. By default there is none. */
  public Optional<String> orderBy() {
    return Optional.ofNullable(orderBy);
  }

  /** The end of the order from which a row is kept. */
  public KeptRow kept() {
    return kept;
  }
}
