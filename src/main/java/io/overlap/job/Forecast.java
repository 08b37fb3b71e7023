package io.overlap.job;

import io.overlap.bloom.FilterRoom;
import io.overlap.input.Source;

/** The part of a {@link io.overlap.model.Plan} that depends on the method. */
record Forecast(
    int buckets,
    String prefilter,
    long filterBytes,
    long leastShuffleBytes,
    long mostShuffleBytes) {

  /** Every key is shuffled as text, with no prefilter for this {@code reason}. */
  static Forecast ofAllKeys(Job job, String reason) {
    long bytes = keyBytes(job);
    return new Forecast(job.plan(bytes).buckets(), "none: " + reason, 0, bytes, bytes);
  }

  /**
   * Filters judge the keys, and those that pass are shuffled, up to {@code candidateBytes}. Filters
   * that are too large to broadcast have every key routed to their shards first.
   */
  static Forecast ofFilters(Job job, long filterBytes, long candidateBytes) {
    long routed = filterBytes > FilterRoom.of(job.run()).broadcastBytes() ? keyBytes(job) : 0;
    return new Forecast(
        job.plan(candidateBytes).buckets(),
        "none: the method is itself a filter",
        filterBytes,
        routed,
        routed + candidateBytes);
  }

  static long keyBytes(Job job) {
    return job.sources().stream().mapToLong(Source::estimatedBytes).sum();
  }
}
