package io.overlap.model;

import org.jspecify.annotations.Nullable;

/** Wrong options or bad input. The message gives the fact, the values and the way out. */
public final class UsageException extends OverlapException {
  private static final long serialVersionUID = 1L;

  /** A refusal with no underlying cause. */
  public UsageException(String message) {
    super(message);
  }

  /** A refusal that explains {@code cause}. */
  public UsageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
