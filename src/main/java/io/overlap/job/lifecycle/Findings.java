package io.overlap.job.lifecycle;

import io.overlap.engine.Figures;
import io.overlap.model.Comparison;
import io.overlap.model.DiffFigures;
import io.overlap.model.Report.ResultFigures;
import org.jspecify.annotations.Nullable;

/** What a job's computation found, for the guards and the report. */
public record Findings(
    ResultFigures result,
    Figures figures,
    @Nullable Comparison comparison,
    @Nullable DiffFigures diff) {
  public Findings(ResultFigures result, Figures figures) {
    this(result, figures, null, null);
  }

  /** A result of distinct keys. */
  public static ResultFigures keys(long count) {
    return new ResultFigures(count, "key", null);
  }
}
