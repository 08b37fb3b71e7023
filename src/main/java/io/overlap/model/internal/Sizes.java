package io.overlap.model.internal;

import io.overlap.model.UsageException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes in bytes as people write and read them. Every unit is a power of 1024, as in Spark. */
public final class Sizes {
  private static final String UNITS = "kmgtpe";
  private static final Pattern SIZE =
      Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([kmgtp])(?:i?b)?|b)?");

  private Sizes() {}

  /** The bytes in a size such as {@code 4096}, {@code 5m}, {@code 1.5g} or {@code 64 KiB}. */
  public static long parse(String text) {
    Matcher size = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (size.matches()) {
      int power = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2)) + 1;
      var bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
      if (bytes.toBigInteger().bitLength() < Long.SIZE) {
        return bytes.longValue();
      }
    }
    throw new UsageException("'" + text + "' is not a size. Write it like 512k, 5m or 1.5g.");
  }

  /** A size such as {@code 12 B} or {@code 1.5 GiB}. */
  public static String format(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return String.format(
        Locale.ROOT, "%.1f %CiB", bytes / (double) (1L << (10 * power)), UNITS.charAt(power - 1));
  }
}
