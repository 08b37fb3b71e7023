package io.overlap.store.format;

import io.overlap.model.UsageException;

/** The exceptions for bytes that are not a valid filter. */
final class FilterDamage {
  private FilterDamage() {}

  static UsageException notAFilter(String name) {
    return new UsageException(
        "The filter "
            + name
            + " is not a Bloom filter that Overlap saved. Name a filter before the input, or make one with: overlap bloom build INPUT -o FILTER");
  }

  static UsageException cutShort(String name) {
    return of(name, "it is cut short");
  }

  static UsageException of(String name, String fault) {
    return new UsageException(
        "The filter " + name + " is damaged: " + fault + ". Copy it again, or build it again.");
  }
}
