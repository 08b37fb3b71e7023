package io.overlap.spark.rows;

import java.util.Arrays;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Some values of one flat column, which a reader refills. */
public final class ColumnValues {
  /** Each value: an integer, the bits of a float or a double, or a {@link #slice}. A null is 0. */
  public final long[] words;

  /** Valid only if it {@link #hasNulls}. */
  public final boolean[] nulls;

  public boolean hasNulls;

  /** The array in which the slices lie. */
  public byte[] bytes = new byte[0];

  /** The length of the longest slice; 0 for numbers. */
  public int longest;

  public ColumnValues(int capacity) {
    words = new long[capacity];
    nulls = new boolean[capacity];
  }

  /** The word for a string or binary value. */
  public static long slice(int offset, int length) {
    return (long) offset << Integer.SIZE | length;
  }

  public boolean isNull(int index) {
    return hasNulls && nulls[index];
  }

  public int offset(int index) {
    return (int) (words[index] >>> Integer.SIZE);
  }

  public int length(int index) {
    return (int) words[index];
  }

  /** Makes every value the same integer, string or null. */
  public void fill(@Nullable Object value) {
    hasNulls = value == null;
    Arrays.fill(nulls, hasNulls);
    bytes = value instanceof UTF8String text ? text.getBytes() : new byte[0];
    longest = bytes.length;
    Arrays.fill(
        words, value instanceof Number number ? number.longValue() : slice(0, bytes.length));
  }

  /**
   * Spreads the first {@code present} words over the non-null places among the first {@code count}.
   */
  public void spread(int present, int count) {
    for (int i = count - 1; i >= present; i--) {
      words[i] = nulls[i] ? 0 : words[--present];
    }
  }
}
