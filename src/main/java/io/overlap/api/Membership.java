package io.overlap.api;

import io.overlap.job.filters.KeyPredicate;
import org.apache.spark.sql.Column;

/** A saved filter or bitmap that every executor holds, for use in the caller's own queries. */
public final class Membership implements AutoCloseable {
  private final KeyPredicate predicate;

  Membership(KeyPredicate predicate) {
    this.predicate = predicate;
  }

  /**
   * Whether a row's key, of one or more columns, is in the bitmap or may be in the filter. It is
   * never null: a missing key gives false. A filter's normalization is applied to the key.
   */
  public Column matches(Column... key) {
    return predicate.test(key);
  }

  /** Releases the broadcast. Queries that use {@link #matches} must have run by now. */
  @Override
  public void close() {
    predicate.close();
  }
}
