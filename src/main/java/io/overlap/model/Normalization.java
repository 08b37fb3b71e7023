package io.overlap.model;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * One step that rewrites a key before it is compared. Steps apply in order, to each column of a
 * key. A key that a step leaves empty is missing, and no later step sees it.
 */
public enum Normalization {
  /** Removes Unicode white space, no-break spaces included, from both ends. */
  TRIM,
  /** Lowers the case by Unicode's rules, the same in every locale. */
  LOWER,
  /** Composes letters and their accents: Unicode normalization form C. */
  NFC,
  /** Replaces the key by its MD5 digest in lower-case hex. */
  MD5,
  /** Replaces the key by its SHA-1 digest in lower-case hex. */
  SHA1,
  /** Replaces the key by its SHA-256 digest in lower-case hex. */
  SHA256;

  /** The steps of a list such as {@code trim,lower,md5}. An empty list or {@code none} has none. */
  public static List<Normalization> parse(String steps) {
    if (steps.isBlank() || steps.strip().equalsIgnoreCase("none")) {
      return List.of();
    }
    return Arrays.stream(steps.split(",", -1)).map(Normalization::named).toList();
  }

  private static Normalization named(String name) {
    for (Normalization step : values()) {
      if (step.name().equalsIgnoreCase(name.strip())) {
        return step;
      }
    }
    throw new UsageException(
        "'%s' is not a --normalize step. The steps are %s.".formatted(name, List.of(values())));
  }

  /** The step's name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
