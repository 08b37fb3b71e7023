package io.overlap.bench;

import java.util.Locale;

/** How one side of a job is stored. */
enum InputFormat {
  TEXT,
  PARQUET,
  PARQUET_ROWS,
  GZIP,
  CSV,
  JSONL;

  /** Whether {@code overlap generate} has a format of this name. {@link LineFiles} has the rest. */
  boolean isGenerated() {
    return this == TEXT || isParquet();
  }

  boolean isParquet() {
    return this == PARQUET || this == PARQUET_ROWS;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
