package io.overlap.model;

import java.util.OptionalLong;

/** Which keys a {@code count} gives. Immutable: each {@code with} returns a copy. */
public final class CountOptions {
  private final CountRange times;
  private final OptionalLong top;

  private CountOptions(CountRange times, OptionalLong top) {
    this.times = times;
    this.top = top;
  }

  /** Every key, in no order. */
  public static CountOptions defaults() {
    return new CountOptions(CountRange.atLeast(1), OptionalLong.empty());
  }

  /** Keeps only the keys whose count is in {@code range}. */
  public CountOptions withTimes(CountRange range) {
    return new CountOptions(range, top);
  }

  /** Keeps only the most frequent {@code keys} of those, by falling count and then by key. */
  public CountOptions withTop(long keys) {
    if (keys < 1) {
      throw new UsageException("--top takes a number from 1 up, not " + keys + ".");
    }
    return new CountOptions(times, OptionalLong.of(keys));
  }

  /** The counts that are kept. */
  public CountRange times() {
    return times;
  }

  /** How many keys are kept, if not all. */
  public OptionalLong top() {
    return top;
  }
}
