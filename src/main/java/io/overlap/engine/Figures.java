package io.overlap.engine;

import io.overlap.model.BloomFigures;
import io.overlap.model.FilterInfo;
import io.overlap.model.PrefilterFigures;
import io.overlap.model.Report.BucketFigures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an operation went.
 *
 * @param keysNotInFilter about how many of the given members a saved filter lacks; if any, a
 *     verified answer is wrong
 * @param orderChanged whether rows came in another order than their keys had; if so, the wrong rows
 *     were chosen
 */
public record Figures(
    @Nullable BucketFigures buckets,
    @Nullable PrefilterFigures prefilter,
    @Nullable BloomFigures bloom,
    long keysNotInFilter,
    boolean orderChanged) {
  public static final Figures NONE = of(null, null);

  public static Figures of(@Nullable BucketFigures buckets, @Nullable PrefilterFigures prefilter) {
    return new Figures(buckets, prefilter, null, 0, false);
  }

  public Figures withBloom(BloomFigures filters, long lacking) {
    return new Figures(buckets, prefilter, filters, lacking, orderChanged);
  }

  public Figures withOrderChanged(boolean changed) {
    return new Figures(buckets, prefilter, bloom, keysNotInFilter, changed);
  }

  /** For a job that only saved or probed one filter. */
  public Figures withFilter(FilterInfo filter, long lacking) {
    return withBloom(new BloomFigures(List.of(filter), null, null, null), lacking);
  }
}
