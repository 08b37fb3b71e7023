package io.overlap.job.filters;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bloom.DistributedFilter;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.bloom.ShardedFilter;
import io.overlap.engine.buckets.Buckets;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.HadoopFilter;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.KeyInheritance;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOutput;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import io.overlap.store.format.FilterHeader;
import io.overlap.store.format.FilterTerms;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;

/** The jobs that make a filter from a saved one: add, remove, union, intersect and subtract. */
public final class FilterChangeJob {
  /** How two filters become one. */
  public enum Combination {
    UNION(FilterShard::uniteInPlace),
    INTERSECT(FilterShard::intersectInPlace),
    SUBTRACT(FilterShard::subtractInPlace);

    @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
    private final ShardedFilter.Change<FilterShard> change;

    Combination(ShardedFilter.Change<FilterShard> change) {
      this.change = change;
    }
  }

  private interface Body {
    Findings compute(Job job, FilterDestination destination) throws IOException;
  }

  private FilterChangeJob() {}

  /** Adds the keys of the request's input to its filter. */
  public static Report add(Request request, FilterOutput output) {
    return run(
        request,
        output,
        (job, destination) -> {
          HadoopFilter stored = KeyInheritance.openFilter(job);
          FilterHeader before = stored.header();
          Outcome<Result> keys = additions(job, job.sides().get(0), before.shape());
          FilterDraft draft =
              destination.draft(
                  stored.shards(job.run()).plus(keys.result().keys()), before.terms());
          if (draft.header().info().expectedFpp() > before.info().expectedFpp()) {
            destination.checkFill(draft.header().info());
          }
          return destination.stage(draft, keys.figures().get());
        });
  }

  /** Removes the keys of the first input; if there is a second, only those that it holds too. */
  public static Report remove(Request request, FilterOutput output) {
    if (request.inputs().size() == 1 && !output.allowsUnverifiedRemoval()) {
      throw new UsageException(
          "Removing a key that was never added makes the filter lose real members. Name the members"
              + " with --verify SOURCE, or give --unverified if every key is known to be one.");
    }
    return run(request, output, FilterChangeJob::remove);
  }

  /** Combines the request's filter with {@code others}, in order. */
  public static Report combine(
      Request request, Combination how, List<String> others, FilterOutput output) {
    if (how == Combination.SUBTRACT && !output.allowsUnverifiedRemoval()) {
      throw new UsageException(
          "Subtracting a filter with a key that was never added makes the first lose real members."
              + " Use bloom remove --verify, or give --unverified if every key is known to be one.");
    }
    Request reading = request;
    for (String other : others) {
      reading = reading.reading(other);
    }
    return run(reading, output, (job, destination) -> combine(job, destination, how, others));
  }

  /**
   * The keys to add. A counting filter counts every addition, so it gets each distinct key only
   * once.
   */
  static Outcome<Result> additions(Job job, Side keys, FilterShape shape) {
    return shape.kind() == FilterKind.COUNTING
        ? distinct(job, keys)
        : new Outcome<>(keys::keys, () -> Figures.NONE);
  }

  private static Outcome<Result> distinct(Job job, Side keys) {
    return job.planner().keysAsBytes(Selection.union(), List.of(keys)).execute();
  }

  private static Report run(Request request, FilterOutput output, Body body) {
    String filter = Objects.requireNonNull(request.filter());
    boolean inPlace = output.location() == null;
    return Lifecycle.run(
        output.location() == null
            ? request.writing(filter)
            : request.reading(filter).writing(output.location()),
        job -> {
          job.run().scratch().ignoreFreeSpace();
          var destination = new FilterDestination(job, output);
          if (inPlace) {
            destination.replacesOnly(HadoopFilter.open(job.run().storage(), filter));
          }
          return FilterDestination.work(() -> body.compute(job, destination));
        });
  }

  private static Findings remove(Job job, FilterDestination destination) throws IOException {
    HadoopFilter stored = KeyInheritance.openFilter(job);
    requireCounting(stored);
    List<Side> sides = job.sides();
    var asked = new PartitionSum(job.run());
    var removed = new PartitionSum(job.run());
    boolean verifies = sides.size() > 1;
    if (verifies) {
      sides = sides.stream().map(feed -> feed.repeatable(job.run())).toList();
    }
    Outcome<Result> chosen = distinct(job, sides.get(0));
    JavaRDD<KeyBatch> distinct = asked.over(chosen.result().keys(), KeyBatch::size);
    JavaRDD<KeyBatch> keys = distinct;
    FilterTerms terms = stored.header().terms();
    if (verifies) {
      Side once = sides.get(0).filtered(sides.get(0).estimatedBytes(), all -> distinct);
      chosen =
          job.planner().keysAsBytes(Selection.intersect(2), List.of(once, sides.get(1))).execute();
      keys = chosen.result().keys();

    } else {
      terms = terms.afterUnverifiedRemoval();
    }
    // Every key is judged by the filter as it was, so the order of removals does not matter.
    DistributedFilter.Stored before = stored.forProbing(job.run());
    keys = removed.over(before.select(keys, Keep.POSSIBLE), KeyBatch::size);
    FilterDraft draft = destination.draft(stored.shards(job.run()).minus(keys), terms);
    Findings staged = destination.stage(draft, chosen.figures().get());
    if (verifies) {
      checkNoneLost(job, before, destination.staged(), sides);
    }
    long skipped = asked.value() - removed.value();
    var figures = new BloomFigures(List.of(draft.header().info()), null, removed.value(), skipped);
    job.run()
        .note(
            "Removed %s, and skipped %s."
                .formatted(counted(removed.value(), "key"), counted(skipped, "non-member")));
    return new Findings(staged.result(), staged.figures().withBloom(figures, 0));
  }

  /**
   * Refuses a removal that would also remove a member which is to stay. That happens if the list of
   * members is out of date, as when the same removal is run twice.
   */
  private static void checkNoneLost(
      Job job, DistributedFilter.Stored before, HadoopFilter after, List<Side> sides) {
    Run run = job.run();
    Side members = sides.get(1);
    JavaRDD<KeyBatch> absentNow = after.forProbing(run).select(members.keys(), Keep.ABSENT);
    List<JavaRDD<KeyBatch>> both =
        List.of(before.select(absentNow, Keep.POSSIBLE), sides.get(0).keys());
    Result lost =
        () ->
            new Buckets(
                    job.planner()
                        .runner()
                        .once(
                            Buckets.stage(
                                Selection.subtract(), sides, sides.get(0).estimatedBytes())),
                    Selection.subtract())
                .select(both);
    long count = run.step("Checking the members", lost::count);
    if (count > 0) {
      throw new UsageException(
          ("The filter would lose %s of %s beyond those to remove, and is left as it is."
                  + " --verify needs the members as they are now, with no key that was removed before.")
              .formatted(counted(count, "key"), job.sources().get(1).name()));
    }
  }

  private static Findings combine(
      Job job, FilterDestination destination, Combination how, List<String> others)
      throws IOException {
    Run run = job.run();
    var first = HadoopFilter.open(run.storage(), Objects.requireNonNull(job.request().filter()));
    FilterTerms terms = first.header().terms();
    if (how == Combination.SUBTRACT) {
      requireCounting(first);
      terms = terms.afterUnverifiedRemoval();
    }
    FilterRoom.of(run).requireShardsFit(terms.shape(), 2);
    ShardedFilter filter = first.shards(run);
    for (String location : others) {
      var other = HadoopFilter.open(run.storage(), location);
      requireCompatible(first, other);
      filter = filter.combine(other.shards(run), how.change);
      terms = other.header().terms().unverifiedRemovals() ? terms.afterUnverifiedRemoval() : terms;
    }
    return destination.stage(destination.draft(filter, terms), Figures.NONE);
  }

  private static void requireCounting(HadoopFilter filter) {
    FilterKind kind = filter.header().shape().kind();
    if (kind != FilterKind.COUNTING) {
      throw new UsageException(
          "%s is a %s filter, which cannot remove keys. Build it with --kind counting."
              .formatted(filter.name(), kind));
    }
  }

  private static void requireCompatible(HadoopFilter one, HadoopFilter other) {
    List<String> differences = one.header().terms().differencesFrom(other.header().terms());
    if (!differences.isEmpty()) {
      throw new UsageException(
          "The filters %s and %s differ in %s. Build the second with --like %s."
              .formatted(one.name(), other.name(), String.join(", ", differences), one.name()));
    }
  }
}
