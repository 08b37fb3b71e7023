package io.overlap.job;

import io.overlap.bloom.Approximation;
import io.overlap.bloom.JobFilter;
import io.overlap.bloom.KeyFeed;
import io.overlap.input.Source;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.output.Result;
import io.overlap.spark.Total;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** The approximate intersect or subtract: the first input's keys, judged by Bloom filters. */
final class BloomMethod implements Method {
  private final FilterOptions options;

  BloomMethod(FilterOptions options) {
    this.options = options;
  }

  @Override
  public String name() {
    return "bloom";
  }

  @Override
  public boolean isExact() {
    return false;
  }

  @Override
  public Result answer(Job job, Selection selection) {
    Approximation approximation = buildFilters(job, selection);
    var count = new Total(job.run());
    JavaRDD<KeyBatch> keys =
        count.over(BucketMethod.distinct(job, approximation.candidates()), KeyBatch::size);
    job.whenComputed(() -> job.report().bloom = approximation.figures(count.value()));
    return () -> keys;
  }

  @Override
  public List<JobFilter> decidingFilters(Job job, Selection selection) {
    Approximation approximation = buildFilters(job, selection);
    job.report().bloom = approximation.figures();
    return approximation.jobFilters();
  }

  @Override
  public Forecast forecast(Job job, Selection selection) {
    checkAnswers(selection);
    List<KeyFeed> sides = BucketMethod.feeds(job);
    long filterBytes =
        Approximation.estimateFilterBytes(job.run(), selection.kind(), sides, options);
    return Forecast.ofFilters(job, filterBytes, sides.get(0).bytes());
  }

  private Approximation buildFilters(Job job, Selection selection) {
    checkAnswers(selection);
    var approximation =
        new Approximation(
            job.run(), selection.kind(), BucketMethod.feeds(job), options, keyForm(job));
    job.run().note(caveat(selection, approximation.expectedFpp()));
    return approximation;
  }

  private static void checkAnswers(Selection selection) {
    if (!selection.needsFirstSide()) {
      throw new UsageException("Only intersect and subtract have an approximate answer.");
    }
  }

  /** The form in which the job reads the keys of its first input. */
  static KeyForm keyForm(Job job) {
    Source first = job.sources().get(0);
    return new KeyForm(
        job.key().size(), first.hasIntegerKeys(), job.request().inputs().get(0).normalization());
  }

  /** How the answer of a filter with the rate {@code fpp} differs from the exact one. */
  static String caveat(Selection selection, double fpp) {
    return (selection.kind() == Selection.Kind.INTERSECT
            ? "Approximate: the result has every true match, and up to about %s of the other keys."
            : "Approximate: every key in the result belongs there, and up to about %s of the true"
                + " result is missing.")
        .formatted(Printable.percent(fpp));
  }
}
