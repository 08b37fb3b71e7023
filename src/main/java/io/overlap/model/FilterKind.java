package io.overlap.model;

import java.util.Locale;

/** How a Bloom filter lays out its keys. */
public enum FilterKind {
  /** Parquet's split-block layout: eight bits in one 32-byte block, so one cache miss a key. */
  BLOCKED,
  /** Any number of bits and hashes; the smallest kind for a given rate. */
  CLASSIC,
  /** Classic with a 4-bit counter in place of each bit, so that keys can be removed. */
  COUNTING;

  /** The name that options and reports use, such as {@code blocked}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
