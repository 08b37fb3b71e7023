package io.overlap.engine.plan;

import io.overlap.engine.buckets.BucketPlan;
import java.util.List;
import java.util.stream.Stream;

/**
 * A plan in words and estimates.
 *
 * @param prefilter whether keys are dropped before the shuffle, and why
 * @param leastShuffleBytes the shuffle if the data is favourable, as when few keys match
 * @param filterBytes the size of all Bloom filters
 */
public record Outline(
    List<String> steps,
    BucketPlan buckets,
    String prefilter,
    long leastShuffleBytes,
    long mostShuffleBytes,
    long filterBytes) {
  static final String IS_A_FILTER = "none: the method is itself a filter";

  /** This outline with what {@code earlier} does and takes before it. */
  Outline after(Outline earlier) {
    return after(
        earlier.steps, earlier.leastShuffleBytes, earlier.mostShuffleBytes, earlier.filterBytes);
  }

  Outline after(List<String> earlier, long leastBytes, long mostBytes, long moreFilterBytes) {
    return new Outline(
        Stream.concat(earlier.stream(), steps.stream()).toList(),
        buckets,
        prefilter,
        leastBytes + leastShuffleBytes,
        mostBytes + mostShuffleBytes,
        moreFilterBytes + filterBytes);
  }

  static String input(int side) {
    return "input " + (side + 1);
  }
}
