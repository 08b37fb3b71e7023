package io.overlap.model;

import org.jspecify.annotations.Nullable;

/** A job failed for a reason that its message explains in full, such as a disk that is full. */
public class OverlapException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** A failure with no underlying cause. */
  public OverlapException(String message) {
    super(message);
  }

  /** A failure that explains {@code cause}. */
  public OverlapException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
