package io.overlap.report;

import static io.overlap.model.internal.Printable.tablePercent;
import static io.overlap.report.Numbers.count;

import io.overlap.model.Comparison;
import io.overlap.model.Report.InputFigures;
import java.util.List;

/** A comparison as three aligned tables for a terminal: inputs, regions and pairs. */
public final class ComparisonTable {
  private ComparisonTable() {}

  public static String of(List<InputFigures> inputs, Comparison comparison) {
    return sets(inputs, comparison) + "\n" + regions(comparison) + "\n" + pairs(comparison);
  }

  private static TextTable sets(List<InputFigures> inputs, Comparison comparison) {
    var table = new TextTable("Rows", "Distinct", "Duplicates", "No key", "Input");
    for (int i = 0; i < inputs.size(); i++) {
      InputFigures input = inputs.get(i);
      Comparison.SetFigures set = comparison.sets().get(i);
      table.add(
          count(input.rows()),
          count(set.distinctKeys()),
          count(set.duplicates()),
          count(input.missingKeys() + input.badRecords()),
          set.name());
    }
    return table;
  }

  private static TextTable regions(Comparison comparison) {
    var table = new TextTable("Keys", "Share", "Region");
    long union = comparison.unionCount();
    for (Comparison.Region region : comparison.regions()) {
      boolean inAll = region.inputs().size() == comparison.sets().size();
      String label = String.join(" + ", region.inputs()) + (inAll ? "" : " only");
      table.add(count(region.count()), tablePercent(region.count(), union), label);
      List<String> samples = region.samples();
      if (samples != null) {
        samples.forEach(key -> table.add("", "", "  \"" + key + '"'));
      }
    }
    table.add(count(union), tablePercent(union, union), "(all regions)");
    return table;
  }

  private static TextTable pairs(Comparison comparison) {
    var table = new TextTable("Shared", "Jaccard", "Of first", "Of second", "Pair");
    for (Comparison.Pair pair : comparison.pairs()) {
      table.add(
          count(pair.shared()),
          tablePercent(pair.jaccard()),
          tablePercent(pair.leftInRight()),
          tablePercent(pair.rightInLeft()),
          pair.left() + ", " + pair.right());
    }
    return table;
  }
}
