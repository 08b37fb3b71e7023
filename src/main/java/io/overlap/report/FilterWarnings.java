package io.overlap.report;

import io.overlap.model.FilterInfo;
import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.List;

/** What anyone who uses a saved filter should know about it. */
public final class FilterWarnings {
  private FilterWarnings() {}

  public static List<String> of(FilterInfo filter) {
    List<String> warnings = new ArrayList<>();
    if (filter.overfilled()) {
      warnings.add(
          "The filter is overfilled: about %s of non-members pass, where %s was promised."
              .formatted(
                  Printable.percent(filter.expectedFpp()),
                  Printable.percent(filter.promisedFpp())));
    }
    if (filter.unverifiedRemovals()) {
      warnings.add(
          "The filter has had unverified removals. If any of those keys was never added, members"
              + " may now test absent.");
    }
    return warnings;
  }
}
