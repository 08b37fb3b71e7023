package io.overlap.model;

import java.io.Serializable;
import java.util.List;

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
}
