package io.overlap.report;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.model.FilterInfo;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterPlan;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import java.util.List;

/** A filter, or the plan for one, as text for a person. */
public final class FilterTable {
  private FilterTable() {}

  public static String of(FilterPlan plan) {
    return row("kind", plan.kind())
        + row("expected keys", plan.expectedKeys())
        + row(positions(plan.kind()), plan.bits())
        + row("hashes", plan.hashes())
        + row("size", Sizes.format(plan.bytes()))
        + row("expected rate", Printable.percent(plan.expectedFpp()));
  }

  public static String of(FilterInfo filter) {
    return row("kind", filter.kind())
        + row(positions(filter.kind()), filter.bits())
        + row("hashes", filter.hashes())
        + row("seed", Long.toString(filter.seed()))
        + row("shards", filter.shards())
        + row("size", Sizes.format(filter.bytes()))
        + row("key", filter.keyType() + columnNames(filter))
        + row(
            "normalize",
            filter.normalize().isEmpty() ? "none" : String.join(",", filter.normalize()))
        + row("fill", Printable.percent(filter.fill()))
        + row("estimated keys", filter.estimatedKeys())
        + row("expected rate", Printable.percent(filter.expectedFpp()))
        + row("promised rate", Printable.percent(filter.promisedFpp()))
        + row("exceptions", filter.exceptions())
        + (filter.kind() == FilterKind.COUNTING ? countingRows(filter) : "");
  }

  /** The main figures in a sentence. */
  public static String sentence(FilterInfo filter) {
    return "The filter is %s, takes %s in %s, and lets about %s of non-members pass."
        .formatted(
            filter.kind(),
            Sizes.format(filter.bytes()),
            counted(filter.shards(), "shard"),
            Printable.percent(filter.expectedFpp()));
  }

  private static String columnNames(FilterInfo filter) {
    List<String> names = filter.keyColumns();
    return names.isEmpty() ? "" : ": " + Printable.escaped(String.join(", ", names));
  }

  private static String countingRows(FilterInfo filter) {
    return row("saturated counters", filter.saturatedCounters())
        + row("unverified removals", filter.unverifiedRemovals() ? "yes" : "no");
  }

  private static String positions(FilterKind kind) {
    return kind == FilterKind.COUNTING ? "counters" : "bits";
  }

  private static String row(String label, long number) {
    return row(label, Numbers.count(number));
  }

  private static String row(String label, Object value) {
    return "%-21s%s".formatted(label, value) + "\n";
  }
}
