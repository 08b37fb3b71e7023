package io.overlap.report;

import io.overlap.model.Comparison;

/** How the page refers to an input: by a coloured number, which stays short, and by its name. */
final class Labels {
  private static final int COLOURS = 12;
  private static final int SHORT_NAME_CODE_POINTS = 24;

  private Labels() {}

  /** The style class that sets an input's colour. */
  static String colour(int input) {
    return "c" + input % COLOURS;
  }

  static Html badge(int input) {
    return Html.of("<b class=\"badge %s\">%d</b>", colour(input), input + 1);
  }

  static Html full(Comparison comparison, int input) {
    return Html.of("%s<bdi class=\"name\">%s</bdi>", badge(input), name(comparison, input));
  }

  /** A long name loses its middle, as names tend to differ at their ends. */
  static Html brief(Comparison comparison, int input) {
    String name = name(comparison, input);
    int[] points = name.codePoints().toArray();
    int half = SHORT_NAME_CODE_POINTS / 2;
    String shown =
        points.length <= SHORT_NAME_CODE_POINTS + 1
            ? name
            : new String(points, 0, half) + "…" + new String(points, points.length - half, half);
    return Html.of("<bdi class=\"brief\" title=\"%s\">%s</bdi>", name, shown);
  }

  static String name(Comparison comparison, int input) {
    return comparison.sets().get(input).name();
  }
}
