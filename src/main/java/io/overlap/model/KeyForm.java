package io.overlap.model;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How a saved filter turns a key into the bytes that it hashes.
 *
 * @param columns the number of columns in a key
 * @param integer whether a key is one signed 64-bit decimal, so that {@code 007} is {@code 7}
 * @param normalize the steps applied first to each column, in order
 */
public record KeyForm(int columns, boolean integer, List<Normalization> normalize)
    implements Serializable {
  /** One column of text, taken as it is. */
  public static final KeyForm TEXT = new KeyForm(1, false, List.of());

  /** One signed 64-bit decimal. */
  public static final KeyForm INTEGER = new KeyForm(1, true, List.of());

  /** Refuses a key of no column, and an integer of several. */
  public KeyForm {
    if (columns < 1 || (integer && columns > 1)) {
      throw new IllegalArgumentException("no such key has " + columns + " columns");
    }
    normalize = List.copyOf(normalize);
  }

  /** One column of text, after the given steps. */
  public static KeyForm text(Normalization... steps) {
    return new KeyForm(1, false, List.of(steps));
  }

  /**
   * Internal: the key's type as reports give it: {@code text}, {@code integer} or {@code 2
   * columns}.
   */
  public String typeName() {
    if (columns > 1) {
      return columns + " columns";
    }
    return integer ? "integer" : "text";
  }

  /** Internal: the steps as {@code --normalize} takes them: {@code trim,lower} or {@code none}. */
  public String stepNames() {
    return normalize.isEmpty()
        ? "none"
        : normalize.stream().map(Normalization::toString).collect(Collectors.joining(","));
  }
}
