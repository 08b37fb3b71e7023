package io.overlap.model;

import io.overlap.model.internal.Printable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How often a key must occur, as {@code --times} gives it. Immutable. */
public final class CountRange {
  private static final Pattern FORM = Pattern.compile("(\\d{1,18})(?:(\\+)|-(\\d{1,18}))?");

  private final long least;
  private final long most;

  private CountRange(long least, long most) {
    this.least = least;
    this.most = most;
  }

  /** From {@code least}, which is at least 1, up to and including {@code most}. */
  public static CountRange between(long least, long most) {
    if (least < 1 || most < least) {
      throw new UsageException(
          "--times must start at 1 or more, and end no lower than it starts. A key that never occurs is in no input.");
    }
    return new CountRange(least, most);
  }

  /** {@code least} times or more. */
  public static CountRange atLeast(long least) {
    return between(least, Long.MAX_VALUE);
  }

  /** The range that is written {@code N}, {@code N-M} or {@code N+}. */
  public static CountRange parse(String text) {
    Matcher form = FORM.matcher(text.strip());
    if (!form.matches()) {
      throw new UsageException(
          "--times takes N, N-M or N+, as in 2, 3-5 or 10+, not %s."
              .formatted(Printable.excerpt(text)));
    }
    long least = Long.parseLong(form.group(1));
    return form.group(2) != null
        ? atLeast(least)
        : between(least, form.group(3) == null ? least : Long.parseLong(form.group(3)));
  }

  /** The lowest count in the range. */
  public long least() {
    return least;
  }

  /** The highest count in the range, or {@link Long#MAX_VALUE} if there is no limit. */
  public long most() {
    return most;
  }
}
