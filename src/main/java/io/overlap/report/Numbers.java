package io.overlap.report;

import java.text.NumberFormat;
import java.util.Locale;

/** Formats counts for tables and pages. */
final class Numbers {

  private Numbers() {}

  static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** A count of at most seven characters, such as {@code 99,999} or {@code 12.3M}. */
  static String shortCount(long count) {
    if (count < 100_000) {
      return count(count);
    }
    NumberFormat format =
        NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT);
    format.setMaximumFractionDigits(1);
    return format.format(count);
  }
}
