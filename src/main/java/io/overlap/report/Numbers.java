package io.overlap.report;

import java.text.NumberFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Counts and shares for people. Rounding never turns "a few" into none, or "nearly" into all. */
final class Numbers {
  private static final double LEAST_SHOWN = 0.0001;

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

  static String percent(long part, long whole) {
    return percent(whole == 0 ? null : (double) part / whole);
  }

  /** A share from 0 to 1, or a dash for a share of nothing. */
  static String percent(@Nullable Double share) {
    if (share == null) {
      return "-";
    }
    if (share == 0 || share == 1) {
      return share == 0 ? "0%" : "100%";
    }
    if (share < LEAST_SHOWN || share > 1 - LEAST_SHOWN) {
      return share < LEAST_SHOWN ? "<0.01%" : ">99.99%";
    }
    return String.format(Locale.ROOT, "%.2f%%", 100 * share);
  }
}
