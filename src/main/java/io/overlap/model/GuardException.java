package io.overlap.model;

/** One of the job's {@link Guards} tripped, so nothing was published or printed. */
public final class GuardException extends OverlapException {
  private static final long serialVersionUID = 1L;

  /** The message names the guard and the figure that tripped it. */
  public GuardException(String message) {
    super(message);
  }
}
