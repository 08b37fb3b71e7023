package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Side;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.bloom.BroadcastFilter;
import io.overlap.engine.bloom.DistributedFilter;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.bloom.KeyTally;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.BloomFigures;
import io.overlap.spark.Run;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Divides rows by whether their keys pass Bloom filters. It is exact if the filters' members are
 * given.
 */
record RowsByFilters(Planner planner, RowSide first, Filters filters)
    implements ExecutionPlan<RowMarks.Marked> {
  @Override
  public String method() {
    return "bloom";
  }

  @Override
  public boolean isExact() {
    return filters.members().isPresent();
  }

  @Override
  public Outline outline() {
    long bytes = first.side().estimatedBytes() + Side.bytesOf(filters.members().stream().toList());
    List<String> steps =
        isExact()
            ? List.of(
                "Look up the keys that pass among the filter's members, in buckets",
                RowsByLookup.MARKING)
            : List.of(RowsByLookup.MARKING);
    Outline outline =
        ByFilters.withFilters(
            planner,
            first.side(),
            filters,
            new Outline(steps, planner.buckets(bytes), Outline.IS_A_FILTER, 0, bytes));
    return outline.afterPersisting(first);
  }

  @Override
  public Outcome<RowMarks.Marked> execute() {
    Run run = planner.run();
    RowSide rows = first.repeatable(run);
    List<Approximation.Built> built = filters.prepare(run);
    List<DistributedFilter> all = built.stream().map(Approximation.Built::filter).toList();
    // A sharded filter moves keys out of their rows' partitions, so the keys that pass it are
    // looked up.
    List<DistributedFilter> broadcast =
        all.stream().filter(BroadcastFilter.class::isInstance).toList();
    KeyTally lacking = KeyTally.open(run);
    Outcome<RowMarks.Marked> marked;
    if (isExact()) {
      Side members = filters.members().orElseThrow();
      Side held =
          members.filtered(
              members.estimatedBytes(), keys -> all.get(0).select(keys, Keep.POSSIBLE, lacking));
      marked = RowsByLookup.lookUp(planner, rows, held, keys -> passing(keys, broadcast));
    } else if (broadcast.size() < all.size()) {
      Side passing = rows.side().filtered(rows.side().estimatedBytes(), keys -> passing(keys, all));
      marked = RowsByLookup.lookUp(planner, rows, passing, keys -> keys);
    } else {
      var marks = new RowMarks(run, rows);
      marked =
          new Outcome<>(
              marks.apply(RowMarks.marksOf(passing(marks.numberedKeys(), all))),
              () -> Figures.NONE.withOrderChanged(marks.orderHasChanged()));
    }
    var figures =
        new BloomFigures(built.stream().map(Approximation.Built::info).toList(), null, null, null);
    return new Outcome<>(
        marked.result(), () -> marked.figures().get().withBloom(figures, lacking.value()));
  }

  private static JavaRDD<KeyBatch> passing(
      JavaRDD<KeyBatch> keys, List<DistributedFilter> filters) {
    JavaRDD<KeyBatch> left = keys;
    for (DistributedFilter filter : filters) {
      left = filter.select(left, Keep.POSSIBLE);
    }
    return left;
  }
}
