package io.overlap.model;

import java.util.Locale;

/**
 * The two portable layouts of a saved integer set, as the Roaring format specification has them.
 */
public enum RoaringFormat {
  /** Values from 0 to 4,294,967,295. */
  ROARING,

  /** Any signed 64-bit value. A negative one is stored as its two's complement. */
  ROARING64;

  /** {@link #ROARING64} for a name that ends in {@code .roaring64}, otherwise {@link #ROARING}. */
  public static RoaringFormat ofFileName(String name) {
    return name.toLowerCase(Locale.ROOT).endsWith(".roaring64") ? ROARING64 : ROARING;
  }

  /** The name that {@code --format} and {@code --output-format} take, which is also the suffix. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
