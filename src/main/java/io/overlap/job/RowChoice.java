package io.overlap.job;

import io.overlap.bloom.BroadcastFilter;
import io.overlap.bloom.FilterRoom;
import io.overlap.bloom.JobFilter;
import io.overlap.bloom.Keep;
import io.overlap.bloom.KeyFeed;
import io.overlap.buckets.BucketPlan;
import io.overlap.buckets.Members;
import io.overlap.buckets.RowMarks;
import io.overlap.input.BatchReader;
import io.overlap.input.KeptSource;
import io.overlap.input.Rows;
import io.overlap.input.Scan;
import io.overlap.kernel.FilterShape;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.PrefilterMode;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Divides the first input's rows into those that an intersect or subtract keeps, and the rest. A
 * row's fate follows from whether its key passes filters or is among some members: a small other
 * side itself, or else the keys that the job's method finds. Rows are never shuffled, and keep
 * their order.
 */
final class RowChoice {
  // One-word blocks at 16 bits a key pass about 1 in 200 of the other keys.
  private static final int FILTER_BYTES_PER_KEY = 2;

  private final Job job;
  private final Run run;
  private final boolean subtracts;
  private final JavaRDD<RowBatch> marked;
  private JavaRDD<BatchReader<RowBatch>> rowReaders;
  private boolean keepsMembers;

  /** How often the rows will be asked for. */
  enum Readings {
    ONE,
    SEVERAL
  }

  /** Computes the members. */
  RowChoice(Job job, Selection selection, Rows rows, Readings readings) {
    this.job = job;
    run = job.run();
    subtracts = selection.kind() == Selection.Kind.SUBTRACT;
    rowReaders = rows.readers(first().splitBytes());
    if (readings == Readings.SEVERAL) {
      makeRepeatable();
    }
    keepsMembers = !subtracts;
    Method method = Method.choose(job);
    List<JobFilter> filters = method.decidingFilters(job, selection);
    marked = filters.isEmpty() ? markMembers(memberKeys(method, selection)) : markPassing(filters);
    job.whenComputed(this::warnOfMissingKeys);
  }

  JavaRDD<RowBatch> kept() {
    return select(marked, keepsMembers, subtracts);
  }

  JavaRDD<RowBatch> rest() {
    return select(marked, !keepsMembers, !subtracts);
  }

  private JavaRDD<RowBatch> markPassing(List<JobFilter> filters) {
    if (filters.stream().allMatch(BroadcastFilter.class::isInstance)) {
      return BroadcastFilter.mark(
          first().read(rowReaders),
          filters.stream().map(BroadcastFilter.class::cast).toArray(BroadcastFilter[]::new));
    }
    makeRepeatable();
    KeyFeed all = KeyFeed.of(first());
    JavaRDD<KeyBatch> passing = all.keys();
    for (JobFilter filter : filters) {
      passing = filter.select(passing, Keep.POSSIBLE);
    }
    return markMembers(BucketMethod.distinct(job, all.narrowedTo(passing, 1)));
  }

  private JavaRDD<RowBatch> markMembers(JavaRDD<KeyBatch> keys) {
    Members members = run.step("Finding the keys", () -> new Members(run, keys));
    return members.setBytes() <= broadcastLimitBytes()
        ? members.markByBroadcast(first().read(rowReaders))
        : markByShuffle(members);
  }

  private JavaRDD<KeyBatch> memberKeys(Method method, Selection selection) {
    boolean comparesInputs = job.request().filter() == null;
    List<KeyFeed> others = BucketMethod.feeds(job).subList(1, job.scans().size());
    if (comparesInputs
        && others.stream().mapToLong(KeyFeed::bytes).sum() <= broadcastLimitBytes()) {
      return others.size() == 1
          ? others.get(0).keys()
          : BucketMethod.select(
              job, subtracts ? Selection.union() : Selection.intersect(others.size()), others);
    }
    makeRepeatable();
    // What a subtract removes is mostly the smaller part, and the cheaper to find.
    if (comparesInputs && others.size() == 1) {
      return method.answer(job, Selection.intersect(2)).keys();
    }
    keepsMembers = true;
    return method.answer(job, selection).keys();
  }

  private JavaRDD<RowBatch> markByShuffle(Members members) {
    makeRepeatable();
    var marks = new RowMarks(run);
    job.whenComputed(
        () -> {
          if (marks.orderHasChanged()) {
            throw Scan.changed(first().source().name());
          }
        });
    BucketPlan plan = BucketPlan.ofSet(members.setBytes(), run.capacity(), job.options());
    JavaRDD<KeyBatch> candidates = withoutRuledOut(marks.number(first().keys()), members);
    return marks.mark(first().read(rowReaders), candidates, members.keys(), plan);
  }

  private JavaRDD<KeyBatch> withoutRuledOut(JavaRDD<KeyBatch> keys, Members members) {
    // The method's own filters may still be held.
    long bytes =
        Math.min(members.count() * FILTER_BYTES_PER_KEY, FilterRoom.of(run).wholeBytes() / 2);
    if (job.options().prefilter() == PrefilterMode.OFF || bytes < members.count() / 2) {
      return keys;
    }
    FilterShape shape = FilterShape.ofOneWordBlocks(bytes, run.filterSeed());
    return BroadcastFilter.of(
            run,
            run.step(
                "Building a filter of the keys",
                () -> BroadcastFilter.collect(run, members.keys(), shape)))
        .select(keys, Keep.POSSIBLE);
  }

  private void makeRepeatable() {
    if (!first().source().isRepeatable()) {
      var copy = new KeptSource(run, first().source(), rowReaders);
      job.replaceFirstSource(copy);
      rowReaders = copy.rowReaders();
    }
  }

  private void warnOfMissingKeys() {
    long missing = InputFindings.keylessRows(first());
    if (subtracts && missing > 0) {
      run.warn(
          "Kept %s of %s whose key is missing, as a missing key matches nothing."
              .formatted(Printable.counted(missing, "row"), first().source().name()));
    }
  }

  private long broadcastLimitBytes() {
    return Members.broadcastLimitBytes(job.plan(0).memoryBytes());
  }

  private Scan first() {
    return job.scans().get(0);
  }

  private static JavaRDD<RowBatch> select(
      JavaRDD<RowBatch> marked, boolean takesMembers, boolean takesMissing) {
    return marked.map(
        batch -> {
          KeyBatch keys = batch.keys();
          int taken = 0;
          for (int i = 0; i < keys.size(); i++) {
            if (keys.length(i) == 0 ? takesMissing : (keys.state(i) == 1) == takesMembers) {
              keys.move(i, taken);
              batch.rows().move(i, taken++);
            }
          }
          keys.truncate(taken);
          batch.rows().truncate(taken);
          return batch;
        });
  }
}
