package io.overlap.model;

/**
 * What was decided about the prefilter, which changes a job's speed and never its answer.
 *
 * @param used whether keys were dropped before the shuffle
 * @param reason why, or why not
 * @param filterBytes the size of the filters that were broadcast
 */
public record PrefilterFigures(boolean used, String reason, long filterBytes) {}
