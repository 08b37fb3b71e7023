package io.overlap.job;

import io.overlap.model.BloomFigures;
import io.overlap.model.Comparison;
import io.overlap.model.PrefilterFigures;
import io.overlap.model.Report;
import io.overlap.model.Report.BucketFigures;
import io.overlap.model.Report.InputFigures;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.Report.Status;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A report while its job fills it in. */
final class ReportDraft {
  private final String operation;
  private final long startNanos = System.nanoTime();

  @Nullable String method;
  @Nullable Boolean exact;
  List<InputFigures> inputs = List.of();
  @Nullable ResultFigures result;
  long shuffleBytes;
  List<String> warnings = List.of();
  List<String> notes = List.of();
  @Nullable String error;
  @Nullable String fingerprint;
  @Nullable Comparison comparison;
  @Nullable BucketFigures buckets;
  @Nullable PrefilterFigures prefilter;
  @Nullable BloomFigures bloom;

  ReportDraft(String operation) {
    this.operation = operation;
  }

  /** Takes the findings of the run that did this one's work. */
  void adopt(Report earlier) {
    method = earlier.method();
    exact = earlier.exact();
    inputs = earlier.inputs();
    result = earlier.result();
    warnings = earlier.warnings();
    notes = List.of("Skipped: the output is complete, and of the same options and input files.");
    fingerprint = earlier.fingerprint();
    comparison = earlier.regions() == null ? null : earlier.comparison();
    bloom = earlier.bloom();
  }

  Report build(Status status) {
    double seconds = Duration.ofNanos(System.nanoTime() - startNanos).toMillis() / 1000.0;
    Comparison compared = status == Status.FAILED ? null : comparison;
    return new Report(
        status,
        operation,
        method,
        exact,
        inputs,
        status == Status.FAILED ? null : result,
        shuffleBytes,
        seconds,
        warnings,
        notes,
        error,
        fingerprint,
        compared == null ? null : compared.sets(),
        compared == null ? null : compared.regions(),
        compared == null ? null : compared.pairs(),
        buckets,
        prefilter,
        bloom);
  }
}
