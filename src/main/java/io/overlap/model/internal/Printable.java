package io.overlap.model.internal;

import io.overlap.model.Input;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Escapes, masks and formats text for a message, a table or a report. */
public final class Printable {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");
  // abfs://container@account is an address, so only user:password counts as a credential.
  private static final Pattern USER_AND_PASSWORD =
      Pattern.compile("(?<=://)[^/@:\\s]*:(?!\\d+/)[^@\\s]*@");
  private static final Pattern SECRET_PARAMETER =
      Pattern.compile(
          "(?i)([?&;][\\w.-]*(?:password|pwd|secret|token|key|credential|sig|signature)=)[^&;\\s]*");
  private static final Pattern QUOTATIONS = Pattern.compile("(?s)(?<!\\w)[\"'].*[\"'](?!\\w)");
  private static final int EXCERPT_CODE_POINTS = 60;
  private static final double LEAST_TABLE_SHARE = 0.0001;

  private Printable() {}

  /**
   * {@code text} with each control character escaped, so that none acts as a terminal control code.
   */
  public static String escaped(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    String.format(Locale.ROOT, "\\u%04X", (int) found.group().charAt(0))));
  }

  /** The start of {@code text}, escaped and in quotes. */
  public static String excerpt(String text) {
    if (text.codePointCount(0, text.length()) <= EXCERPT_CODE_POINTS) {
      return '"' + escaped(text) + '"';
    }
    return '"'
        + escaped(text.substring(0, text.offsetByCodePoints(0, EXCERPT_CODE_POINTS)))
        + "...\"";
  }

  /**
   * {@code message} without the text from its first quote to its last, or between backticks, which
   * may hold a key.
   */
  public static String withoutQuotations(String message) {
    return QUOTATIONS.matcher(message).replaceFirst("\"...\"").replaceFirst("(?s)`.*`", "`...`");
  }

  /** {@code text} with the passwords and tokens of any URL in it masked. */
  public static String withoutCredentials(String text) {
    return SECRET_PARAMETER
        .matcher(USER_AND_PASSWORD.matcher(text).replaceAll("***@"))
        .replaceAll("$1***");
  }

  /** {@code message} with the values of the inputs' options, and any URL's credentials, masked. */
  public static String withoutSecrets(List<Input> inputs, String message) {
    String masked = message;
    var longestFirst = Comparator.comparingInt(String::length).reversed();
    Stream<String> values = inputs.stream().flatMap(input -> input.options().values().stream());
    for (String value : values.sorted(longestFirst).toList()) {
      // A value such as 1 is not masked inside other words, nor one such as a comma at all.
      if (value.chars().anyMatch(Character::isLetterOrDigit) || value.length() > 2) {
        String quoted = Pattern.quote(value);
        String pattern = value.length() > 5 ? quoted : "(?<![\\w-])" + quoted + "(?![\\w-])";
        masked = masked.replaceAll(pattern, "***");
      }
    }
    return withoutCredentials(masked);
  }

  /** A share as a percentage of three significant digits, such as {@code 0.982%}. */
  public static String percent(double share) {
    BigDecimal percent =
        BigDecimal.valueOf(share * 100).round(new MathContext(3)).stripTrailingZeros();
    return (share < 1e-8 ? percent.toString() : percent.toPlainString()) + "%";
  }

  /**
   * A share for a table, with two decimals, such as {@code 40.00%}; a dash for null. Only exactly 0
   * and 1 print as {@code 0%} and {@code 100%}.
   */
  public static String tablePercent(@Nullable Double share) {
    if (share == null) {
      return "-";
    }
    if (share == 0 || share == 1) {
      return share == 0 ? "0%" : "100%";
    }
    if (share < LEAST_TABLE_SHARE || share > 1 - LEAST_TABLE_SHARE) {
      return share < LEAST_TABLE_SHARE ? "<0.01%" : ">99.99%";
    }
    return String.format(Locale.ROOT, "%.2f%%", 100 * share);
  }

  /** {@code part} as a percentage of {@code whole} for a table; a dash if {@code whole} is 0. */
  public static String tablePercent(long part, long whole) {
    return tablePercent(whole == 0 ? null : (double) part / whole);
  }

  /** A count with its noun, such as {@code 1 key} or {@code 2,459 keys}. */
  public static String counted(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** The key's type as reports give it: {@code text}, {@code integer} or {@code 2 columns}. */
  public static String typeName(KeyForm form) {
    if (form.columns() > 1) {
      return form.columns() + " columns";
    }
    return form.integer() ? "integer" : "text";
  }

  /** The steps as {@code --normalize} takes them: {@code trim,lower} or {@code none}. */
  public static String stepNames(KeyForm form) {
    return form.normalize().isEmpty()
        ? "none"
        : form.normalize().stream().map(Normalization::toString).collect(Collectors.joining(","));
  }
}
