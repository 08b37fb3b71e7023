package io.overlap.engine.plan;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Pass;
import io.overlap.engine.Passes;
import io.overlap.engine.Result;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.prefilter.Prefilter;
import io.overlap.engine.prefilter.PrefilterPlan;
import io.overlap.engine.rows.KeyLookup;
import io.overlap.engine.rows.RowMarks;
import io.overlap.engine.rows.RowSide;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaRDD;

/**
 * Divides rows exactly, by looking their keys up among some members.
 *
 * @param rows the {@code original} rows, or their copy if they cannot be read twice
 * @param members either one side with the plan of its prefilter, or the plan that computes them
 */
record RowsByLookup(
    Planner planner, RowSide original, RowSide rows, long memberBytes, Members members)
    implements ExecutionPlan<RowMarks.Marked> {

  private static final int ROWS = 0;
  private static final int MEMBERS = 1;

  sealed interface Members {}

  record Given(PrefilterPlan prefilter) implements Members {}

  record Computed(ExecutionPlan<Result> plan) implements Members {}

  static RowsByLookup of(Planner planner, RowSide original, RowSide rows, Side members) {
    return new RowsByLookup(
        planner,
        original,
        rows,
        members.estimatedBytes(),
        new Given(prefilter(planner, rows, members)));
  }

  static RowsByLookup of(
      Planner planner,
      RowSide original,
      RowSide rows,
      List<Side> intersected,
      ExecutionPlan<Result> members) {
    long bytes = intersected.stream().mapToLong(Side::estimatedBytes).min().orElseThrow();
    return new RowsByLookup(planner, original, rows, bytes, new Computed(members));
  }

  // The rows' keys are read only once, so the first filter is always of the members.
  private static PrefilterPlan prefilter(Planner planner, RowSide rows, Side members) {
    return PrefilterPlan.inOrder(
        planner.run(),
        planner.tuning().prefilter(),
        Selection.Kind.INTERSECT,
        List.of(rows.side(), members),
        List.of(MEMBERS, ROWS));
  }

  @Override
  public String method() {
    return members instanceof Computed computed ? computed.plan().method() : "buckets";
  }

  @Override
  public String prefilter() {
    return members instanceof Given given
        ? given.prefilter().summary()
        : "decided by a sample, once the keys to match are known";
  }

  @Override
  public long filterBytes() {
    return members instanceof Given given
        ? given.prefilter().filterBytes()
        : ((Computed) members).plan().filterBytes();
  }

  @Override
  public List<Stage> stages() {
    if (members instanceof Given given) {
      PrefilterPlan plan = given.prefilter().withKeys(ROWS, rows.side()::keys);
      return between(
          original,
          plan.stages(
              planner.runner(),
              read ->
                  KeyLookup.stage(read.get(ROWS), read.get(MEMBERS), plan.leastShuffleBytes())));
    }
    List<Stage> stages = new ArrayList<>(((Computed) members).plan().stages());
    var found = new Side(memberBytes, Side.Rereading.UNORDERED, planner.run().spark()::emptyRDD);
    stages.add(KeyLookup.stage(rows.side(), found, rows.side().estimatedBytes() + memberBytes));
    return between(original, stages);
  }

  /**
   * {@code stages}, preceded by one that persists {@code rows} if they cannot be read twice, and
   * followed by the one that chooses among them.
   */
  static List<Stage> between(RowSide rows, List<Stage> stages) {
    Side side = rows.side();
    List<Stage> all = new ArrayList<>(stages);
    if (!side.isRepeatable()) {
      all.add(0, side.persisting("Persist the rows, which cannot be read twice"));
    }
    all.add(RowMarks.choosing(side));
    return all;
  }

  @Override
  public Outcome<RowMarks.Marked> execute() {
    if (members instanceof Given given) {
      return lookUp(planner, rows, given.prefilter(), keys -> keys);
    }
    JavaRDD<KeyBatch> keys = ((Computed) members).plan().execute().result().keys();
    Side found =
        new Side(memberBytes, Side.Rereading.UNORDERED, () -> keys)
            .withSample(() -> keys)
            .withRead(() -> Stage.Read.ofPartitions(memberBytes, keys.getNumPartitions()));
    return lookUp(planner, rows, found, all -> all);
  }

  /** Looks up those keys of {@code rows} that {@code thin} leaves, in their partitions. */
  static Outcome<RowMarks.Marked> lookUp(
      Planner planner, RowSide rows, Side members, UnaryOperator<JavaRDD<KeyBatch>> thin) {
    return lookUp(planner, rows, prefilter(planner, rows, members), thin);
  }

  private static Outcome<RowMarks.Marked> lookUp(
      Planner planner, RowSide rows, PrefilterPlan plan, UnaryOperator<JavaRDD<KeyBatch>> thin) {
    Run run = planner.run();
    var marks = new RowMarks(run, rows);
    Prefilter filter =
        Prefilter.build(run, plan.withKeys(ROWS, () -> thin.apply(marks.numberedKeys())));
    Runner runner = planner.runner();
    if (filter.mayNeedPasses(runner)) {
      return inPasses(runner, marks, filter);
    }
    Pass pass =
        runner.once(
            KeyLookup.stage(
                filter.side(ROWS), filter.side(MEMBERS), filter.estimatedShuffleBytes()));
    var lookup = new KeyLookup(pass);
    Optional<Prefilter.Narrowed> first =
        filter.narrow(pass, (side, keys) -> lookup.pack(keys), KeyLookup::unpack);
    JavaRDD<Block> shuffled =
        first
            .map(Prefilter.Narrowed::blocks)
            .orElseGet(() -> lookup.shuffle(filter.side(ROWS).keys()));
    Prefilter last = first.map(Prefilter.Narrowed::rest).orElse(filter);
    return new Outcome<>(
        marks.apply(lookup.marks(shuffled, pass.keys(last.side(MEMBERS)))),
        () -> Figures.of(lookup.figures(), last.figures()));
  }

  private static Outcome<RowMarks.Marked> inPasses(
      Runner runner, RowMarks marks, Prefilter filter) {
    Run run = runner.run();
    Side rows = filter.side(ROWS).inOwnPartitions();
    Side members = filter.side(MEMBERS).repeatable(run);
    Passes passes =
        runner.passes(
            KeyLookup.stage(rows, members, rows.estimatedBytes() + members.estimatedBytes()),
            List.of(rows, members),
            Integer.BYTES,
            () -> KeyLookup.packBySlice(run, rows, members));
    List<Outcome<JavaRDD<Block>>> done = new ArrayList<>();
    Function<Pass, JavaRDD<Block>> lookUp =
        pass -> {
          var lookup = new KeyLookup(pass);
          JavaRDD<Block> found = lookup.marks(lookup.shuffle(pass.keys(rows)), pass.keys(members));
          done.add(new Outcome<>(found, () -> Figures.of(lookup.figures(), filter.figures())));
          return found;
        };
    JavaRDD<Block> found = run.step("Looking up keys", () -> passes.blocks(1, lookUp));
    return new Outcome<>(marks.apply(found), () -> Figures.ofPasses(done));
  }
}
