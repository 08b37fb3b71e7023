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

  /**
   * Internal: checks that this layout can hold {@code value}.
   *
   * @param destination what is being written, for the message
   * @throws UsageException if it cannot
   */
  public void requireRoomFor(long value, String destination) {
    if (this == ROARING && value >>> Integer.SIZE != 0) {
      throw new UsageException(
          "Cannot write "
              + destination
              + ": the value "
              + value
              + " does not fit the roaring format, which holds 0 to 4294967295."
              + " Use the roaring64 format, or a name that ends in .roaring64.");
    }
  }

  /** The name that {@code --format} and {@code --output-format} take, which is also the suffix. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
