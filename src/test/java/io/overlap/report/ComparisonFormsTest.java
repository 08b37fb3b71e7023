package io.overlap.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.overlap.model.Comparison;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonFormsTest {
  @Test
  void theTableIsAlignedAndNeverRoundsToNoneOrAll() {
    Comparison comparison =
        Comparisons.of(List.of("old", "new"), Map.of(1, 1L, 3, 2_000_000L), null);
    assertThat(ComparisonTable.of(Comparisons.inputs(comparison), comparison))
        .isEqualTo(
            """
                 Rows   Distinct  Duplicates  No key  Input
            2,500,001  2,000,001     500,000       0  old
            2,500,000  2,000,000     500,000       0  new

                 Keys    Share  Region
            2,000,000  >99.99%  old + new
                    1   <0.01%  old only
            2,000,001     100%  (all regions)

               Shared  Jaccard  Of first  Of second  Pair
            2,000,000  >99.99%   >99.99%       100%  old, new
            """);
  }

  @Test
  void namesAndKeysStayText() throws IOException {
    String hostile = "\"><img src=x>%s&\033[2J";
    Comparison comparison =
        Comparisons.of(List.of(hostile, "b"), Map.of(1, 1L, 3, 1L), List.of(hostile));
    assertThat(ComparisonTable.of(Comparisons.inputs(comparison), comparison))
        .doesNotContain("\033")
        .contains("&\\u001B[2J only");
    assertThat(Comparisons.page(comparison))
        .doesNotContain("<img", "\033")
        .contains("<code>&quot;&gt;&lt;img src=x&gt;%s&amp;\\u001B[2J</code>");
  }

  @Test
  void emptyInputsHaveNoSharesAndNoDiagram() throws IOException {
    Comparison empty = Comparisons.of(List.of("a", "b"), Map.of(), null);
    assertThat(ComparisonTable.of(Comparisons.inputs(empty), empty))
        .endsWith("0        -         -          -  a, b\n");
    assertThat(Comparisons.page(empty)).doesNotContain("<svg", "NaN");
    assertThat(Comparisons.page(Comparisons.of(List.of("a", "b"), Map.of(2, 5L), null)))
        .containsOnlyOnce("<circle")
        .doesNotContain("NaN");
  }

  @Test
  void theLogarithmicAxisHasATickWhereABarOfThatSizeEnds() throws IOException {
    Comparison comparison = Comparisons.of(List.of("a", "b"), Map.of(1, 100L, 3, 9_999L), null);
    assertThat(Comparisons.page(comparison))
        .contains("--log:50.11%", "<span style=\"width:50.11%\">100</span>", ">1k</span>")
        .doesNotContain(">10k</span>");
  }

  @Test
  void thePageSaysWhichRegionsItLeavesOut() throws IOException {
    Map<Integer, Long> counts = new HashMap<>();
    IntStream.rangeClosed(1, 4100).forEach(bits -> counts.put(bits, 2L));
    List<String> names = IntStream.range(0, 13).mapToObj(i -> "n" + i).toList();
    assertThat(Comparisons.page(Comparisons.of(names, counts, null)))
        .contains("<summary>4,066 more regions with 8,132 keys")
        .contains("Only in the JSON report: 4 more regions with 8 keys");
  }

  @ParameterizedTest
  @CsvSource({"100,100,50", "1000,100,90", "100,1000,10", "100,100,100", "50,900,50", "70,30,0"})
  void theCirclesShareTheRightArea(long left, long right, long shared) {
    var circles = VennDiagram.Circles.withAreas(left, right, shared);
    double step = circles.left() / 400;
    double area = 0;
    for (int i = -400; i < 400; i++) {
      for (int j = -400; j < 400; j++) {
        double x = (i + 0.5) * step;
        double y = (j + 0.5) * step;
        if (Math.hypot(x, y) < circles.left()
            && Math.hypot(x - circles.distance(), y) < circles.right()) {
          area += step * step;
        }
      }
    }
    assertThat(area).isCloseTo((double) shared, within(left / 500.0));
  }
}
