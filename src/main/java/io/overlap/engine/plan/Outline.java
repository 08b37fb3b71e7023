package io.overlap.engine.plan;

import io.overlap.engine.buckets.BucketPlan;
import io.overlap.engine.prefilter.PrefilterPlan;
import io.overlap.engine.rows.RowSide;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A plan in words and estimates.
 *
 * @param prefilter whether keys are dropped before the shuffle, and why
 * @param leastShuffleBytes the shuffle if the data is favourable, as when few keys match
 * @param filterBytes the size of all Bloom filters
 * @param persistedBytes what is copied to the executors' disks besides the shuffles
 */
public record Outline(
    List<String> steps,
    BucketPlan buckets,
    String prefilter,
    long leastShuffleBytes,
    long mostShuffleBytes,
    long filterBytes,
    long persistedBytes) {
  static final String IS_A_FILTER = "none: the method is itself a filter";

  Outline(
      List<String> steps,
      BucketPlan buckets,
      String prefilter,
      long leastShuffleBytes,
      long mostShuffleBytes) {
    this(steps, buckets, prefilter, leastShuffleBytes, mostShuffleBytes, 0, 0);
  }

  /** The {@code steps} of a shuffle of {@code allBytes}, less what {@code filter} spares it. */
  static Outline of(
      Planner planner,
      PrefilterPlan filter,
      IntFunction<String> names,
      List<String> steps,
      long allBytes) {
    long leastBytes = filter.leastShuffleBytes();
    return new Outline(
        Stream.concat(filter.steps(names).stream(), steps.stream()).toList(),
        planner.buckets(leastBytes),
        filter.summary(names),
        leastBytes + filter.fingerprintBytes(),
        allBytes + filter.fingerprintBytes(),
        filter.filterBytes(),
        filter.persistedBytes());
  }

  /** This outline with what {@code earlier} does and takes before it. */
  Outline after(Outline earlier) {
    return new Outline(
        Stream.concat(earlier.steps.stream(), steps.stream()).toList(),
        buckets,
        prefilter,
        earlier.leastShuffleBytes + leastShuffleBytes,
        earlier.mostShuffleBytes + mostShuffleBytes,
        earlier.filterBytes + filterBytes,
        earlier.persistedBytes + persistedBytes);
  }

  Outline afterFilters(List<String> earlier, long shuffleBytes, long bytes) {
    return after(new Outline(earlier, buckets, prefilter, shuffleBytes, shuffleBytes, bytes, 0));
  }

  /** This outline after persisting {@code rows}, if they cannot be read twice. */
  Outline afterPersisting(RowSide rows) {
    List<String> step = List.of("Persist the rows of input 1, which cannot be read twice");
    return rows.side().isRepeatable()
        ? this
        : after(new Outline(step, buckets, prefilter, 0, 0, 0, rows.side().estimatedBytes()));
  }

  static String input(int side) {
    return "input " + (side + 1);
  }
}
