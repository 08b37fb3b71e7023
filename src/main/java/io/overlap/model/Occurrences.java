package io.overlap.model;

/**
 * The {@link CountRange}s that need only two bits for each key, since counting can stop at three.
 */
public enum Occurrences {
  /** Exactly once: {@code 1}. */
  ONCE("1"),
  /** Exactly twice: {@code 2}. */
  TWICE("2"),
  /** Once or twice: {@code 1-2}. */
  ONCE_OR_TWICE("1-2"),
  /** Twice or more: {@code 2+}. */
  TWICE_OR_MORE("2+"),
  /** Three times or more: {@code 3+}. */
  THRICE_OR_MORE("3+");

  private final String text;

  Occurrences(String text) {
    this.text = text;
  }

  /** The range of counts that this constant stands for. */
  public CountRange range() {
    return CountRange.parse(text);
  }

  /** The constant for one of these five spellings. */
  public static Occurrences parse(String text) {
    for (Occurrences times : values()) {
      if (times.text.equals(text.strip())) {
        return times;
      }
    }
    throw new UsageException(
        "Occurrences are 1, 2, 1-2, 2+ or 3+, not '" + text + "'. Use CountRange.");
  }
}
