package io.overlap.store.format;

import io.overlap.kernel.filter.FilterFill;
import java.io.Serializable;

/** What a filter's header says about one shard. */
public final class ShardSummary implements Serializable {
  private static final long serialVersionUID = 1L;

  private final FilterFill fill;
  private final int exceptions;
  private final int fingerprint;

  ShardSummary(FilterFill fill, int exceptions, int fingerprint) {
    this.fill = fill;
    this.exceptions = exceptions;
    this.fingerprint = fingerprint;
  }

  public FilterFill fill() {
    return fill;
  }

  public int exceptions() {
    return exceptions;
  }

  /** The CRC-32C of the shard's words, which ties each of its pages to this header. */
  int fingerprint() {
    return fingerprint;
  }
}
