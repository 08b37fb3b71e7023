package io.overlap.model;

import java.util.List;

/**
 * The state of a Bloom filter.
 *
 * @param kind the layout
 * @param bits its positions: bits, or the counters of a counting filter
 * @param hashes positions per key
 * @param seed the seed of XXH64
 * @param shards the number of parts that it is cut into
 * @param bytes the size of its bits or counters
 * @param fill the share of positions that are not zero
 * @param estimatedKeys the number of distinct keys that this fill suggests
 * @param expectedFpp the share of non-members that pass at this fill
 * @param promisedFpp the rate that it was made for
 * @param overfilled whether the expected rate is over 1.5 times the promised one
 * @param saturatedCounters the counters that reached 15 and stay there
 * @param exceptions the known non-members that would pass its cells, and are rejected by a list
 * @param unverifiedRemovals whether keys were removed that may never have been added, so that
 *     members may have been lost
 * @param keyType {@code text}, {@code integer} or, for several columns, one such as {@code 2
 *     columns}
 * @param keyColumns the names of the columns in order, if a job built it from several
 * @param normalize the steps applied to each key, in order
 */
public record FilterInfo(
    FilterKind kind,
    long bits,
    int hashes,
    long seed,
    int shards,
    long bytes,
    double fill,
    long estimatedKeys,
    double expectedFpp,
    double promisedFpp,
    boolean overfilled,
    long saturatedCounters,
    long exceptions,
    boolean unverifiedRemovals,
    String keyType,
    List<String> keyColumns,
    List<String> normalize) {
  /** Internal: copies the lists. */
  public FilterInfo {
    keyColumns = List.copyOf(keyColumns);
    normalize = List.copyOf(normalize);
  }
}
