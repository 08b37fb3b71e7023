package io.overlap.job;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.bloom.FilterDraft;
import io.overlap.bloom.FilterRoom;
import io.overlap.bloom.JobFilter;
import io.overlap.bloom.Keep;
import io.overlap.bloom.KeyFeed;
import io.overlap.bloom.ShardedFilter;
import io.overlap.bloom.StoredFilter;
import io.overlap.buckets.Buckets;
import io.overlap.kernel.FilterShape;
import io.overlap.kernel.FilterShard;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOutput;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.output.Result;
import io.overlap.spark.Run;
import io.overlap.spark.Total;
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
    void compute(Job job, FilterDestination destination) throws IOException;
  }

  private FilterChangeJob() {}

  /** Adds the keys of the request's input to its filter. */
  public static Report add(Request request, FilterOutput output) {
    return run(
        request,
        output,
        (job, destination) -> {
          StoredFilter stored = KeyInheritance.openFilter(job);
          FilterHeader before = stored.header();
          JavaRDD<KeyBatch> keys = additions(job, BucketMethod.feeds(job).get(0), before.shape());
          FilterDraft draft =
              destination.draft(stored.shards(job.run()).plus(keys), before.terms());
          if (draft.header().info().expectedFpp() > before.info().expectedFpp()) {
            destination.checkFill(draft.header().info());
          }
          destination.stage(draft);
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

  /** What to add for {@code keys}. Counters count, so they are given each distinct key once. */
  static JavaRDD<KeyBatch> additions(Job job, KeyFeed keys, FilterShape shape) {
    return shape.kind() == FilterKind.COUNTING ? BucketMethod.distinct(job, keys) : keys.keys();
  }

  private static Report run(Request request, FilterOutput output, Body body) {
    String filter = Objects.requireNonNull(request.filter());
    boolean inPlace = output.location() == null;
    return Pipeline.run(
        output.location() == null
            ? request.writing(filter)
            : request.reading(filter).writing(output.location()),
        job -> {
          var destination = new FilterDestination(job, output);
          if (inPlace) {
            destination.replacesOnly(StoredFilter.open(job.run().storage(), filter));
          }
          body.compute(job, destination);
        });
  }

  private static void remove(Job job, FilterDestination destination) throws IOException {
    StoredFilter stored = KeyInheritance.openFilter(job);
    requireCounting(stored);
    List<KeyFeed> feeds = BucketMethod.feeds(job);
    var asked = new Total(job.run());
    var removed = new Total(job.run());
    boolean verifies = feeds.size() > 1;
    if (verifies) {
      feeds = feeds.stream().map(feed -> feed.repeatable(job.run())).toList();
    }
    JavaRDD<KeyBatch> keys = asked.over(BucketMethod.distinct(job, feeds.get(0)), KeyBatch::size);
    FilterTerms terms = stored.header().terms();
    if (verifies) {
      List<KeyFeed> sides = List.of(feeds.get(0).narrowedTo(keys, 1), feeds.get(1));
      keys = BucketMethod.select(job, Selection.intersect(2), sides);
    } else {
      terms = terms.afterUnverifiedRemoval();
    }
    // Every key is judged by the filter as it was, so the order of removals does not matter.
    JobFilter before = stored.forProbing(job.run());
    keys = removed.over(before.select(keys, Keep.POSSIBLE), KeyBatch::size);
    FilterDraft draft = destination.draft(stored.shards(job.run()).minus(keys), terms);
    destination.stage(draft);
    if (verifies) {
      checkNoneLost(job, before, destination.staged(), feeds);
    }
    long skipped = asked.value() - removed.value();
    job.report().bloom =
        new BloomFigures(List.of(draft.header().info()), null, removed.value(), skipped);
    job.run()
        .note(
            "Removed %s, and skipped %s."
                .formatted(counted(removed.value(), "key"), counted(skipped, "non-member")));
  }

  /**
   * Refuses a removal that takes along a member which is to stay. That happens if the list of
   * members is out of date, as when the same removal is run twice.
   */
  private static void checkNoneLost(
      Job job, JobFilter before, StoredFilter after, List<KeyFeed> feeds) throws IOException {
    Run run = job.run();
    KeyFeed members = feeds.get(1);
    JavaRDD<KeyBatch> absentNow = after.forProbing(run).select(members.keys(), Keep.ABSENT);
    List<JavaRDD<KeyBatch>> sides =
        List.of(before.select(absentNow, Keep.POSSIBLE), feeds.get(0).keys());
    Result lost =
        () -> new Buckets(run, job.plan(feeds.get(0).bytes()), Selection.subtract()).select(sides);
    long count = run.step("Checking the members", lost::count);
    if (count > 0) {
      throw new UsageException(
          ("The filter would lose %s of %s beyond those to remove, and is left as it is."
                  + " --verify needs the members as they are now, with no key that was removed before.")
              .formatted(counted(count, "key"), job.sources().get(1).name()));
    }
  }

  private static void combine(
      Job job, FilterDestination destination, Combination how, List<String> others)
      throws IOException {
    Run run = job.run();
    var first = StoredFilter.open(run.storage(), Objects.requireNonNull(job.request().filter()));
    FilterTerms terms = first.header().terms();
    if (how == Combination.SUBTRACT) {
      requireCounting(first);
      terms = terms.afterUnverifiedRemoval();
    }
    FilterRoom.of(run).requireShardsFit(terms.shape(), 2);
    ShardedFilter filter = first.shards(run);
    for (String location : others) {
      var other = StoredFilter.open(run.storage(), location);
      requireCompatible(first, other);
      filter = filter.combine(other.shards(run), how.change);
      terms = other.header().terms().unverifiedRemovals() ? terms.afterUnverifiedRemoval() : terms;
    }
    destination.stage(destination.draft(filter, terms));
  }

  private static void requireCounting(StoredFilter filter) {
    FilterKind kind = filter.header().shape().kind();
    if (kind != FilterKind.COUNTING) {
      throw new UsageException(
          "%s is a %s filter, which cannot remove keys. Build it with --kind counting."
              .formatted(filter.name(), kind));
    }
  }

  private static void requireCompatible(StoredFilter one, StoredFilter other) {
    List<String> differences = one.header().terms().differencesFrom(other.header().terms());
    if (!differences.isEmpty()) {
      throw new UsageException(
          "The filters %s and %s differ in %s. Build the second with --like %s."
              .formatted(one.name(), other.name(), String.join(", ", differences), one.name()));
    }
  }
}
