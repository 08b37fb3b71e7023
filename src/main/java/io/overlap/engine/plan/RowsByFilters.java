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
import java.util.Optional;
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
    KeyTally lacking = KeyTally.open(run);
    Outcome<RowMarks.Marked> marked;
    if (isExact()) {
      Side members = filters.members().orElseThrow();
      Side held = all.get(0).select(members, members.estimatedBytes(), Keep.POSSIBLE, lacking);
      marked =
          RowsByLookup.lookUp(
              planner,
              rows,
              held,
              keys ->
                  all.get(0) instanceof BroadcastFilter filter
                      ? filter.select(keys, Keep.POSSIBLE)
                      : keys);
    } else {
      marked = probe(rows, all);
    }

    var figures =
        new BloomFigures(built.stream().map(Approximation.Built::info).toList(), null, null, null);
    return new Outcome<>(
        marked.result(), () -> marked.figures().get().withBloom(figures, lacking.value()));
  }

  private Outcome<RowMarks.Marked> probe(RowSide rows, List<DistributedFilter> all) {
    var marks = new RowMarks(planner.run(), rows);
    Optional<JavaRDD<KeyBatch>> passing = Optional.of(marks.numberedKeys());
    for (DistributedFilter filter : all) {
      passing = passing.flatMap(keys -> filter.selectInPlace(rows.side(), keys));
    }
    if (passing.isPresent()) {
      return new Outcome<>(
          marks.apply(RowMarks.marksOf(passing.get())),
          () -> Figures.NONE.withOrderChanged(marks.orderHasChanged()));
    }
    // The keys that pass have left their rows' partitions, so the rows' keys are looked up among
    // them.
    Side left = rows.side();
    for (DistributedFilter filter : all) {
      left = filter.select(left, left.estimatedBytes(), Keep.POSSIBLE, null);
    }
    return RowsByLookup.lookUp(planner, rows, left, keys -> keys);
  }
}
