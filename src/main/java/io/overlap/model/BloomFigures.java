package io.overlap.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Bloom filters of a job.
 *
 * @param filters those that were probed, in the order of their inputs, or the one that was saved
 * @param estimatedIntersection about how many distinct keys of the first input truly match, in an
 *     approximate subtract, or intersect of two inputs
 * @param removedKeys the distinct keys that {@code remove} took out
 * @param skippedKeys the distinct keys that {@code remove} left alone, as they were not members
 */
public record BloomFigures(
    List<FilterInfo> filters,
    @Nullable Long estimatedIntersection,
    @Nullable Long removedKeys,
    @Nullable Long skippedKeys) {
  /** Internal: copies the list. */
  public BloomFigures {
    filters = List.copyOf(filters);
  }
}
