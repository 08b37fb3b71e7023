package io.overlap.engine;

import java.util.function.Supplier;

/**
 * A result that Spark has yet to compute.
 *
 * @param figures reads accumulators, so it is complete once the result has been computed
 */
public record Outcome<T>(T result, Supplier<Figures> figures) {}
