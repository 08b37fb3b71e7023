package io.overlap.kernel.keys;

/** Bytes that a structure asks for before it allocates them. */
public interface MemoryBudget {
  /** The most that {@link #tryReserve} will ever have granted at once. It may refuse sooner. */
  long limitBytes();

  /** Reserves all of {@code bytes}, or nothing. */
  boolean tryReserve(long bytes);

  /** Counts {@code bytes} as used even beyond the limit: for the minimum that the work needs. */
  void reserve(long bytes);

  void release(long bytes);
}
