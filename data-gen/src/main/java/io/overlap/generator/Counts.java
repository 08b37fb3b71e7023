package io.overlap.generator;

import io.overlap.model.UsageException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts as people write them. */
public final class Counts {
  private static final String UNITS = "kmb";
  private static final Pattern COUNT =
      Pattern.compile("(-?\\d+(?:\\.\\d+)?(?:e\\+?\\d{1,2})?)([kmb])?");

  private Counts() {}

  /**
   * A whole number such as {@code 1_000} or {@code 1e9}, or one in thousands, millions or billions:
   * {@code 20k}, {@code 1.5m}, {@code 4b}.
   */
  public static long parse(String text) {
    Matcher count = COUNT.matcher(text.strip().replace("_", "").toLowerCase(Locale.ROOT));
    if (count.matches()) {
      int power = count.group(2) == null ? 0 : UNITS.indexOf(count.group(2)) + 1;
      BigDecimal number = new BigDecimal(count.group(1)).movePointRight(3 * power);
      if (number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
        return number.longValue();
      }
    }
    throw new UsageException(
        "'" + text + "' is not a count. Write it like 5000, 20k, 1.5m, 4b or 1e9.");
  }
}
