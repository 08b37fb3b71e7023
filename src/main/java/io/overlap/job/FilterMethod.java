package io.overlap.job;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.bloom.JobFilter;
import io.overlap.bloom.Keep;
import io.overlap.bloom.KeyFeed;
import io.overlap.bloom.KeyTally;
import io.overlap.bloom.StoredFilter;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.BloomFigures;
import io.overlap.model.FilterInfo;
import io.overlap.model.UsageException;
import io.overlap.output.Result;
import io.overlap.report.FilterWarnings;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * A query of a saved filter, as an intersect or subtract whose second side is the filter. A second
 * input holds the filter's real members, against which the answer is verified.
 */
final class FilterMethod implements Method {
  private final boolean verifies;

  FilterMethod(Job job) {
    verifies = job.scans().size() > 1;
  }

  @Override
  public String name() {
    return "bloom";
  }

  @Override
  public boolean isExact() {
    return verifies;
  }

  @Override
  public Result answer(Job job, Selection selection) {
    JobFilter filter = load(job, selection);
    Keep keep = Keep.of(selection.kind());
    KeyFeed input = BucketMethod.feeds(job).get(0);
    // A key that passed may still be absent, so only a query for hits can drop any unverified.
    KeyFeed candidates =
        verifies && keep == Keep.ABSENT
            ? input
            : input.narrowedTo(filter.select(input.keys(), keep), 1);
    if (verifies) {
      JavaRDD<KeyBatch> keys =
          BucketMethod.select(job, selection, List.of(candidates, members(job, filter)));
      return () -> keys;
    }
    JavaRDD<KeyBatch> keys = BucketMethod.distinct(job, candidates);
    return () -> keys;
  }

  @Override
  public List<JobFilter> decidingFilters(Job job, Selection selection) {
    return verifies ? List.of() : List.of(load(job, selection));
  }

  @Override
  public Forecast forecast(Job job, Selection selection) {
    long filterBytes = KeyInheritance.openFilter(job).header().info().bytes();
    return Forecast.ofFilters(job, filterBytes, Forecast.keyBytes(job));
  }

  private JobFilter load(Job job, Selection selection) {
    StoredFilter stored = KeyInheritance.openFilter(job);
    FilterInfo info = stored.header().info();
    job.report().bloom = BloomFigures.of(info);
    if (!verifies) {
      FilterWarnings.of(info).forEach(job.run()::warn);
      job.run().note(BloomMethod.caveat(selection, info.expectedFpp()));
    }
    return job.run().step("Loading the filter", () -> stored.forProbing(job.run()));
  }

  /** The keys of the second input that the filter holds. If it lacks any, it is out of date. */
  private static KeyFeed members(Job job, JobFilter filter) {
    KeyFeed source = BucketMethod.feeds(job).get(1);
    KeyTally lacking = KeyTally.open(job.run());
    job.whenComputed(
        () -> {
          if (lacking.value() > 0) {
            throw new UsageException(
                ("The filter lacks about %s of %s, so the answer would not be exact. Add them to"
                        + " the filter, or use intersect or subtract.")
                    .formatted(counted(lacking.value(), "key"), job.sources().get(1).name()));
          }
        });
    return source.narrowedTo(filter.select(source.keys(), Keep.POSSIBLE, lacking), 1);
  }
}
