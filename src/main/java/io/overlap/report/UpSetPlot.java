package io.overlap.report;

import io.overlap.model.Comparison;
import io.overlap.model.Comparison.Region;
import io.overlap.model.internal.Printable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row for each region: dots for its inputs, and a bar for its size (Lex et al., "UpSet:
 * Visualization of Intersecting Sets", 2014). It is a table, so the browser lays out the text.
 */
final class UpSetPlot {
  private static final int OPEN_ROWS = 30;
  private static final int MAX_ROWS = 4096;
  // Beyond this ratio, the smallest linear bar would be under a pixel wide.
  private static final int MAX_LINEAR_RATIO = 1000;
  private static final int MAX_TICKS = 5;
  private static final List<String> THOUSANDS = List.of("", "k", "M", "G", "T", "P", "E");

  private final Comparison comparison;
  private final long union;
  private final long largest;

  /** A plot of a comparison that has at least one region. */
  UpSetPlot(Comparison comparison) {
    this.comparison = comparison;
    union = comparison.unionCount();
    largest = comparison.regions().get(0).count();
  }

  Html html() {
    List<Region> open = regions(0, OPEN_ROWS);
    boolean logarithmic = largest / open.get(open.size() - 1).count() > MAX_LINEAR_RATIO;
    return Html.of(
        """
        <section id="regions"><h2>Regions</h2>
        <p class="note">Each row counts the keys that are in the marked inputs and in no other.</p>
        <input type="checkbox" id="log"%s><label for="log">Logarithmic bars</label>
        <div class="plot">%s%s%s</div></section>
        """,
        logarithmic ? " checked" : "", table(open), folded(), omitted());
  }

  private Html folded() {
    List<Region> regions = regions(OPEN_ROWS, MAX_ROWS);
    return regions.isEmpty()
        ? Html.NONE
        : Html.of("<details><summary>%s</summary>%s</details>", describe(regions), table(regions));
  }

  private Html omitted() {
    List<Region> regions = regions(MAX_ROWS, Integer.MAX_VALUE);
    return regions.isEmpty()
        ? Html.NONE
        : Html.of("<p class=\"note\">Only in the JSON report: %s.</p>", describe(regions));
  }

  private String describe(List<Region> regions) {
    long keys = regions.stream().mapToLong(Region::count).sum();
    return "%s with %s (%s)"
        .formatted(
            Printable.counted(regions.size(), "more region"),
            Printable.counted(keys, "key"),
            Printable.tablePercent(keys, union));
  }

  private List<Region> regions(int from, int toExclusive) {
    List<Region> all = comparison.regions();
    return all.subList(Math.min(from, all.size()), Math.min(toExclusive, all.size()));
  }

  private Html table(List<Region> regions) {
    return Html.of(
        """
        <div class="scroll"><table class="upset">
        <thead><tr>%s<th>Keys</th><th>Share</th><th class="bars"><div class="axis">%s</div></th></tr></thead>
        <tbody>%s</tbody></table></div>
        """,
        Html.join(inputs().mapToObj(this::heading)),
        ticks(),
        Html.join(regions.stream().map(this::row)));
  }

  /** Powers of ten up to the largest region, and few enough for their labels to fit. */
  private Html ticks() {
    int highest = Long.toString(largest).length() - 1;
    int step = highest / MAX_TICKS + 1;
    return Html.join(
        IntStream.iterate(0, power -> power <= highest, power -> power + step)
            .mapToObj(
                power ->
                    Html.of(
                        "<span style=\"width:%.2f%%\">%s%s</span>",
                        logPercent(Math.pow(10, power)),
                        "1" + "0".repeat(power % 3),
                        THOUSANDS.get(power / 3))));
  }

  private double logPercent(double count) {
    return 100 * Math.log1p(count) / Math.log1p((double) largest);
  }

  private Html heading(int input) {
    return Html.of(
        "<th class=\"set\">%s%s</th>", Labels.brief(comparison, input), Labels.badge(input));
  }

  private Html row(Region region) {
    int[] members = inputs().filter(input -> holds(region, input)).toArray();
    return Html.of(
        """
        <tr>%s<td>%s</td><td>%s</td><td class="bars">\
        <div class="bar" style="--linear:%.2f%%;--log:%.2f%%"></div>%s</td></tr>
        """,
        Html.join(inputs().mapToObj(input -> dot(region, input, members))),
        Numbers.count(region.count()),
        Printable.tablePercent(region.count(), union),
        100.0 * region.count() / largest,
        logPercent((double) region.count()),
        samples(region));
  }

  private Html dot(Region region, int input, int[] members) {
    int first = members[0];
    int last = members[members.length - 1];
    return Html.of(
        "<td class=\"dot%s%s\">%s</td>",
        input > first && input <= last ? " l" : "",
        input >= first && input < last ? " r" : "",
        holds(region, input) ? Html.of("<i class=\"%s\">●</i>", Labels.colour(input)) : Html.NONE);
  }

  private static Html samples(Region region) {
    List<String> keys = region.samples();
    return keys == null
        ? Html.NONE
        : Html.of(
            "<div class=\"samples\">%s</div>",
            Html.join(keys.stream().map(key -> Html.of("<code>%s</code>", key))));
  }

  private boolean holds(Region region, int input) {
    return region.inputs().contains(Labels.name(comparison, input));
  }

  private IntStream inputs() {
    return IntStream.range(0, comparison.sets().size());
  }
}
