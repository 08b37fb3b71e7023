package io.overlap.model;

/** Which row of each key a {@code dedupe} keeps. Immutable: each {@code with} returns a copy. */
public final class DedupeOptions {
  private final KeptRow kept;

  private DedupeOptions(KeptRow kept) {
    this.kept = kept;
  }

  /** Keeps the first or the last row, in the order of the inputs. */
  public static DedupeOptions keeping(KeptRow kept) {
    return new DedupeOptions(kept);
  }

  /** The end of the order from which a row is kept. */
  public KeptRow kept() {
    return kept;
  }
}
