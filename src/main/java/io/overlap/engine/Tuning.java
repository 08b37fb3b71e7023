package io.overlap.engine;

import io.overlap.model.PrefilterMode;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * The caller's choices that change speed and never the answer. The planner makes those left empty.
 */
public record Tuning(
    PrefilterMode prefilter,
    OptionalInt buckets,
    OptionalLong bucketMemoryBytes,
    OptionalLong splitBytes) {
  public static final Tuning AUTOMATIC =
      new Tuning(
          PrefilterMode.AUTO, OptionalInt.empty(), OptionalLong.empty(), OptionalLong.empty());
}
