package io.overlap.report;

import io.overlap.model.Comparison;
import io.overlap.model.Comparison.Pair;
import io.overlap.model.internal.Printable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Every input against every other, shaded by how much of the row's input the column's holds. */
final class PairMatrix {
  private static final int MAX_INPUTS_WITH_FULL_COUNTS = 6;
  private static final double DEEPEST_SHADE = 0.45;

  private final Comparison comparison;
  private final int inputs;

  PairMatrix(Comparison comparison) {
    this.comparison = comparison;
    inputs = comparison.sets().size();
  }

  Html html() {
    return Html.of(
        """
        <section id="pairs"><h2>Pairs</h2>
        <p class="note">Each cell gives the share of the row's keys that the column also has, \
        the number of those keys, and the Jaccard similarity (J).</p>
        <div class="scroll"><table class="matrix"><thead><tr><td></td>%s</tr></thead>
        <tbody>%s</tbody></table></div></section>
        """,
        each(column -> Html.of("<th>%s</th>", Labels.badge(column))), each(this::row));
  }

  private Html row(int row) {
    return Html.of(
        "<tr><th>%s%s</th>%s</tr>\n",
        Labels.badge(row),
        Labels.brief(comparison, row),
        each(column -> row == column ? Html.of("<td class=\"self\"></td>") : cell(row, column)));
  }

  private Html cell(int row, int column) {
    Pair pair = pair(Math.min(row, column), Math.max(row, column));
    Double contained = row < column ? pair.leftInRight() : pair.rightInLeft();
    return Html.of(
        "<td style=\"--shade:%.3f\" title=\"%s keys of %s are in %s\">"
            + "<strong>%s</strong><br>%s<br>J %s</td>",
        contained == null ? 0 : DEEPEST_SHADE * Math.sqrt(contained),
        Numbers.count(pair.shared()),
        Labels.name(comparison, row),
        Labels.name(comparison, column),
        Printable.tablePercent(contained),
        inputs <= MAX_INPUTS_WITH_FULL_COUNTS
            ? Numbers.count(pair.shared())
            : Numbers.shortCount(pair.shared()),
        Printable.tablePercent(pair.jaccard()));
  }

  private Pair pair(int left, int right) {
    int pairsOfEarlierInputs = left * (2 * inputs - left - 1) / 2;
    return comparison.pairs().get(pairsOfEarlierInputs + right - left - 1);
  }

  private Html each(IntFunction<Html> piece) {
    return Html.join(IntStream.range(0, inputs).mapToObj(piece));
  }
}
