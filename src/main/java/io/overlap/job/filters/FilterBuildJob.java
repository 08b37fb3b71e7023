package io.overlap.job.filters;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.engine.bloom.Approximation;
import io.overlap.engine.bloom.FilterRoom;
import io.overlap.engine.bloom.Keep;
import io.overlap.engine.bloom.KeyTally;
import io.overlap.engine.bloom.ShardedFilter;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.KeyInheritance;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterOutput;
import io.overlap.model.KeyForm;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.store.format.FilterTerms;
import java.io.IOException;
import java.util.List;

/** The job of {@code bloom build}. Its inputs are the members and, if any, known non-members. */
public final class FilterBuildJob {
  private final Job job;
  private final FilterDestination destination;
  private final Side members;

  /** A filter, and what came of computing it. */
  private record Built(ShardedFilter filter, FilterDraft draft, Figures figures) {}

  private FilterBuildJob(Job job, FilterOutput output) throws IOException {
    this.job = job;
    destination = new FilterDestination(job, output);
    members = job.sides().get(0).repeatable(job.run());
  }

  /** Lays the filter out as the request's filter is or, if it has none, by {@code options}. */
  public static Report run(Request request, FilterOptions options, FilterOutput output) {
    if (output.location() == null) {
      throw new UsageException("A new filter needs a path of its own. Give one with -o.");
    }
    return Lifecycle.run(
        request.writing(output.location()),
        job -> {
          job.run().scratch().ignoreFreeSpace();
          var build = new FilterBuildJob(job, output);
          return FilterDestination.work(() -> build.compute(options));
        });
  }

  private Findings compute(FilterOptions options) throws IOException {
    Built built = job.request().filter() == null ? buildFor(options) : buildLikeAnother();
    return job.scans().size() > 1
        ? stageWithExceptions(built)
        : destination.stage(built.draft(), built.figures());
  }

  private Built buildLikeAnother() {
    FilterTerms model = KeyInheritance.openFilter(job).header().terms();
    FilterRoom.of(job.run()).requireShardsFit(model.shape(), 1);
    KeyForm read = job.keyForm();
    var form = new KeyForm(model.keyForm().columns(), model.keyForm().integer(), read.normalize());
    Built built =
        build(
            new FilterTerms(model.shape(), form, model.promisedFpp())
                .withColumnNames(model.columnNames()));
    destination.checkFill(built.draft().header().info());
    return built;
  }

  private Built buildFor(FilterOptions options) {
    Long expected = options.expectedKeys();
    Built built = build(terms(options, expected == null ? countKeys() : expected));
    FilterInfo info = built.draft().header().info();
    if (FilterSizing.isFixed(options)) {
      if (expected != null) {
        destination.checkFill(info);
      }
      return built;
    }
    if (Approximation.keepsItsPromise(info)) {
      return built;
    }
    long keys = countKeys();
    // A small filter can miss its rate by chance. So keep the size that --expected-keys gave, if
    // that number was about right and the filter is not overfilled.
    if (expected != null && keys <= expected + expected / 50 && !info.overfilled()) {
      return built;
    }
    if (expected != null && keys > expected) {
      job.run()
          .warn(
              "%s holds about %s, more than --expected-keys %d, so the filter was made larger."
                  .formatted(job.sources().get(0).name(), counted(keys, "key"), expected));
    }
    return growFrom(options, Math.max(keys, expected == null ? 0 : expected));
  }

  private Built growFrom(FilterOptions options, long keys) {
    for (long spare = keys / 50 + 1; ; spare *= 4) {
      Built built = build(terms(options, keys + spare));
      if (Approximation.keepsItsPromise(built.draft().header().info())) {
        return built;
      }
    }
  }

  private FilterTerms terms(FilterOptions options, long keys) {
    FilterShape shape = FilterRoom.of(job.run()).shape(options, keys);
    double fpp = FilterSizing.promisedRate(shape, options, keys);
    // A size alone promises nothing for the keys that are added later, so the usual rate applies.
    boolean bySizeAlone = FilterSizing.isFixed(options) && options.expectedKeys() == null;
    return new FilterTerms(
            shape, job.keyForm(), bySizeAlone ? Math.max(fpp, FilterOptions.DEFAULT_FPP) : fpp)
        .withColumnNames(job.key().names());
  }

  /** An estimate, raised by three of its standard errors. */
  private long countKeys() {
    long estimate = KeyTally.estimate(job.run(), members);
    return estimate + estimate / 100;
  }

  private Built build(FilterTerms terms) {
    Outcome<Result> keys = FilterChangeJob.additions(job, members, terms.shape());
    ShardedFilter filter =
        ShardedFilter.of(
            job.run(),
            members.derived(members.estimatedBytes(), members.rereading(), keys.result()::keys),
            terms.shape());
    return new Built(filter, destination.draft(filter, terms), keys.figures().get());
  }

  /** Lists the known non-members that pass, less any that are members after all. */
  private Findings stageWithExceptions(Built built) throws IOException {
    FilterTerms terms = built.draft().header().terms();
    Side known = job.sides().get(1);
    long passingBytes = (long) (known.estimatedBytes() * Math.min(1, 2 * terms.promisedFpp()));
    Side passing = known.filtered(passingBytes, keys -> built.filter().select(keys, Keep.POSSIBLE));
    Outcome<Result> misjudged =
        job.planner().keysAsBytes(Selection.subtract(), List.of(passing, members)).execute();
    FilterDraft draft =
        destination.draft(built.filter().withExceptions(misjudged.result().keys()), terms);
    return destination.stage(draft, misjudged.figures().get());
  }
}
