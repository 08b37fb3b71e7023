package io.overlap.model;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of the job's {@link Guards} tripped, so nothing was published or printed. */
public final class GuardException extends OverlapException {
  private static final long serialVersionUID = 1L;

  private final String[] warnings;

  private final transient @Nullable Report report;

  /** Internal: the message names the guard and the figure that tripped it. */
  public GuardException(String message, List<String> warnings) {
    super(message);
    this.warnings = warnings.toArray(String[]::new);
    report = null;
  }

  /** Internal: for a guard that tripped in a job that has ended with {@code report}. */
  public GuardException(String message, Report report) {
    super(message);
    this.warnings = report.warnings().toArray(String[]::new);
    this.report = report;
  }

  /** The job's report, with the figures that it had by then. Empty after Java serialization. */
  public Optional<Report> report() {
    return Optional.ofNullable(report);
  }

  /** The job's warnings, which often say why the guard tripped. */
  public List<String> warnings() {
    return List.of(warnings);
  }
}
