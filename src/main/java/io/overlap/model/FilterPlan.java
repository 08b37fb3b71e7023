package io.overlap.model;

/**
 * The filter that some options call for, worked out without reading any data.
 *
 * @param kind the layout
 * @param expectedKeys the distinct keys that it has room for
 * @param bits its positions: bits, or the counters of a counting filter
 * @param hashes positions per key
 * @param bytes its size in memory
 * @param expectedFpp the share of non-members that pass once it holds {@code expectedKeys} keys
 */
public record FilterPlan(
    FilterKind kind, long expectedKeys, long bits, int hashes, long bytes, double expectedFpp) {}
