package io.overlap.model;

import java.util.List;

/** One of the job's {@link Guards} tripped, so nothing was published or printed. */
public final class GuardException extends OverlapException {
  private static final long serialVersionUID = 1L;

  private final String[] warnings;

  /** Internal: the message names the guard and the figure that tripped it. */
  public GuardException(String message, List<String> warnings) {
    super(message);
    this.warnings = warnings.toArray(String[]::new);
  }

  /** The job's warnings, which often say why the guard tripped. */
  public List<String> warnings() {
    return List.of(warnings);
  }
}
