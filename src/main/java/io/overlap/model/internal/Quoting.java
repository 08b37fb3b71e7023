package io.overlap.model.internal;

import io.overlap.model.Input;
import io.overlap.model.UsageException;
import java.io.Serializable;

/**
 * How CSV tells a cell's text from separators, line ends and null.
 *
 * @param nullText the unquoted cell that is null
 * @param isPresumed whether the options suit both {@link Style#BACKSLASH} and {@link
 *     Style#ESCAPED}, so that {@link #forDelimiter} chooses
 */
public record Quoting(Style style, String nullText, boolean isPresumed) implements Serializable {
  /** How the text exports of MySQL and PostgreSQL write null. */
  public static final String EXPORTED_NULL = "\\N";

  public static final Quoting RFC_4180 = new Quoting(Style.DOUBLED, "", false);

  /** What quotes and backslashes mean. */
  public enum Style {
    /** A quote inside quotes is doubled. */
    DOUBLED,
    /** A backslash escapes inside quotes, and is text outside them, as Spark writes by default. */
    BACKSLASH,
    /** A quote is text, and a backslash escapes everywhere, as MySQL and PostgreSQL write text. */
    ESCAPED,
    /** Quotes and backslashes are text. */
    NONE
  }

  /** What the input's null text and its options {@code quote} and {@code escape} say. */
  public static Quoting of(Input input) {
    String quote = input.options().getOrDefault(Formats.QUOTE_OPTION, "\"");
    String escape = input.options().getOrDefault(Formats.ESCAPE_OPTION, "\"");
    if (!quote.matches("(?i)\"|none|")) {
      throw new UsageException("For CSV, --option quote takes none, or the default of \".");
    }
    if (!escape.matches("\"|\\\\{1,2}")) {
      throw new UsageException("For CSV, --option escape takes \\, or the default of \".");
    }
    String nullText = input.nullText().orElse("");
    boolean hasQuotes = quote.equals("\"");
    if (escape.equals("\"")) {
      return new Quoting(hasQuotes ? Style.DOUBLED : Style.NONE, nullText, false);
    }
    return new Quoting(
        hasQuotes ? Style.BACKSLASH : Style.ESCAPED,
        nullText,
        !nullText.isEmpty() && !input.options().containsKey(Formats.QUOTE_OPTION));
  }

  /** Tabs, backslashes and {@link #EXPORTED_NULL} together are those databases' text format. */
  public Quoting forDelimiter(char delimiter) {
    return isPresumed && delimiter == '\t' && nullText.equals(EXPORTED_NULL)
        ? new Quoting(Style.ESCAPED, nullText, true)
        : this;
  }

  /** Whether quotes may enclose a cell. */
  public boolean hasQuotes() {
    return style == Style.DOUBLED || style == Style.BACKSLASH;
  }

  /**
   * The escape character: a backslash in the styles that have backslash escapes, and else a quote.
   */
  public byte escape() {
    return (byte) (style == Style.BACKSLASH || style == Style.ESCAPED ? '\\' : '"');
  }

  /** Whether a cell with no bytes is the empty string, and not null. */
  public boolean hasEmptyStrings() {
    return !nullText.isEmpty();
  }

  /** The null text or, if that is empty, {@link #EXPORTED_NULL}, which is then refused in a key. */
  public String reservedText() {
    return nullText.isEmpty() ? EXPORTED_NULL : nullText;
  }
}
