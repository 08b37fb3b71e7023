package io.overlap.generator;

import io.overlap.model.UsageException;
import java.util.Locale;

/** How generated rows are stored. */
public enum Format {
  /** A key a line, in UTF-8. */
  TEXT(".txt"),
  /** Unsigned 32-bit little-endian integers. */
  U32LE(".u32le"),
  /** Signed 64-bit little-endian integers. */
  I64LE(".i64le"),
  /** One column, {@code key}. */
  PARQUET(".parquet"),
  /** Five columns: {@code key}, {@code id}, {@code clicks}, {@code score} and {@code country}. */
  PARQUET_ROWS(".parquet");

  private final String suffix;

  Format(String suffix) {
    this.suffix = suffix;
  }

  String suffix() {
    return suffix;
  }

  /** Refuses keys that this format would have to cut or wrap. */
  void checkHolds(Keys keys, Values values) {
    if ((this == U32LE || this == I64LE) && !keys.areIntegers()) {
      throw new UsageException(
          "--format %s holds integers, not %s. Use --keys integers, or --format text."
              .formatted(this, keys));
    }
    if (this == U32LE && !values.fitUnsigned32()) {
      throw new UsageException(
          "These " + keys + " keys do not fit --format u32le. Use --format i64le.");
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
