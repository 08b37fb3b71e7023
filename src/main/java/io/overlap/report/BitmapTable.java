package io.overlap.report;

import io.overlap.model.BitmapInfo;
import io.overlap.model.internal.Sizes;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/** The figures of a saved integer set, for a person or a program. */
public final class BitmapTable {
  private BitmapTable() {}

  public static String of(BitmapInfo set) {
    return String.format(
        Locale.ROOT,
        "format   %s\ncount    %,d\nminimum  %s\nmaximum  %s\nsize     %s\n",
        set.format(),
        set.count(),
        valueOrNone(set.minimum()),
        valueOrNone(set.maximum()),
        Sizes.format(set.bytes()));
  }

  /** An empty set has no minimum and no maximum. */
  public static String json(BitmapInfo set) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", set.format());
    fields.put("count", set.count());
    set.minimum().ifPresent(value -> fields.put("minimum", value));
    set.maximum().ifPresent(value -> fields.put("maximum", value));
    fields.put("bytes", set.bytes());
    return Json.of(fields);
  }

  private static String valueOrNone(OptionalLong value) {
    return value.isPresent() ? Long.toString(value.getAsLong()) : "none";
  }
}
