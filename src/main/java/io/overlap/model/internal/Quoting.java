package io.overlap.model.internal;

import io.overlap.model.Input;
import io.overlap.model.UsageException;

/** What a quote means in CSV. */
public enum Quoting {
  /** A quote inside quotes is doubled. */
  RFC_4180,
  /** Inside quotes, a backslash comes before a quote or a backslash, as Spark writes by default. */
  BACKSLASH,
  /** A quote is plain text. */
  NONE;

  /** What the input's options {@code quote} and {@code escape} say. */
  public static Quoting of(Input input) {
    String quote = input.options().getOrDefault(Formats.QUOTE_OPTION, "\"");
    String escape = input.options().getOrDefault(Formats.ESCAPE_OPTION, "\"");
    if (!quote.matches("(?i)\"|none|")) {
      throw new UsageException("For CSV, --option quote takes none, or the default of \".");
    }
    if (!escape.matches("\"|\\\\{1,2}")) {
      throw new UsageException("For CSV, --option escape takes \\, or the default of \".");
    }
    if (!quote.equals("\"")) {
      return NONE;
    }
    return escape.equals("\"") ? RFC_4180 : BACKSLASH;
  }
}
