package io.overlap.model;

import org.jspecify.annotations.Nullable;

/**
 * What was decided about the prefilter, which changes a job's speed and never its answer.
 *
 * @param used whether keys were dropped before the shuffle
 * @param kind {@code broadcast} or {@code fingerprints}, if one was used
 * @param reason why, or why not
 * @param filterBytes the size of the filters that were broadcast
 */
public record PrefilterFigures(
    boolean used, @Nullable String kind, String reason, long filterBytes) {}
