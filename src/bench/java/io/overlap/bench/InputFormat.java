package io.overlap.bench;

import java.util.Locale;

/** How one side of a job is stored. */
enum InputFormat {
  TEXT,
  PARQUET,
  PARQUET_ROWS,
  GZIP,
  CSV,
  JSONL,
  /** The first side's {@link #PARQUET_ROWS}, of which 1% are removed, changed or added. */
  CHANGED_ROWS,
  /** The first side's {@link #PARQUET_ROWS} with a string that brings a row to 1 KB. */
  LONG_ROWS,
  /** The {@link #CHANGED_ROWS} with that string. */
  CHANGED_LONG_ROWS,
  /** As text, the shared keys and as many others. */
  DAY,
  /** The second side as a history of {@code unseen}. */
  HISTORY;

  /** Whether {@code overlap generate} has a format of this name. {@link LineFiles} has the rest. */
  boolean isGenerated() {
    return this == TEXT || this == PARQUET || this == PARQUET_ROWS;
  }

  boolean isParquet() {
    return this == PARQUET || this == PARQUET_ROWS || isMadeOfRows();
  }

  /** Whether it is made of the first side's {@link #PARQUET_ROWS}. */
  boolean isMadeOfRows() {
    return this == CHANGED_ROWS || this == LONG_ROWS || this == CHANGED_LONG_ROWS;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
