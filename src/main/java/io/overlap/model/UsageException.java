package io.overlap.model;

import org.jspecify.annotations.Nullable;

/**
 * Wrong options or bad input. The message says what is wrong, with which values, and how to fix it.
 */
public final class UsageException extends OverlapException {
  private static final long serialVersionUID = 1L;

  /** An error with no underlying cause. */
  public UsageException(String message) {
    super(message);
  }

  /** An error that explains {@code cause}. */
  public UsageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
