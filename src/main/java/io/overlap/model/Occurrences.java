package io.overlap.model;

/** How often a key occurs over all inputs. Counts stop at three, which takes two bits a key. */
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

  /** The constant for one of the five spellings that {@code --times} takes. */
  public static Occurrences parse(String text) {
    for (Occurrences times : values()) {
      if (times.text.equals(text.strip())) {
        return times;
      }
    }
    throw new UsageException("--times must be 1, 2, 1-2, 2+ or 3+, not '" + text + "'.");
  }
}
