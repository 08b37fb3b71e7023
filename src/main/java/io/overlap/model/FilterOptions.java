package io.overlap.model;

import org.jspecify.annotations.Nullable;

/**
 * What is asked of a new Bloom filter. At most one of {@code fpp}, {@code bits} and {@code
 * sizeBytes} sets its size; with none, it is sized for a rate of 1%. Start from {@link #defaults};
 * each {@code with} checks its value and returns a copy.
 *
 * @param kind by default blocked, unless that is over 1.3 times the size of classic, or {@code
 *     bits} or {@code hashes} is given
 * @param fpp the share of non-members that may pass
 * @param bits the number of positions: bits, or the counters of a counting filter
 * @param sizeBytes the memory to spend
 * @param hashes positions per key; by default the optimum
 * @param expectedKeys the distinct keys to make room for; jobs estimate it by default
 * @param seed the seed of XXH64; 0 by default, as in Parquet
 * @param shards by default 1, or in a job as many as its memory calls for
 * @param maxBytes the size above which a filter is refused; 64 GiB by default
 */
public record FilterOptions(
    @Nullable FilterKind kind,
    @Nullable Double fpp,
    @Nullable Long bits,
    @Nullable Long sizeBytes,
    @Nullable Integer hashes,
    @Nullable Long expectedKeys,
    long seed,
    @Nullable Integer shards,
    long maxBytes) {
  /** The rate of a filter for which none is given. */
  public static final double DEFAULT_FPP = 0.01;

  /** The most positions per key. */
  public static final int MAX_HASHES = 64;

  /** The most shards of one filter. */
  public static final int MAX_SHARDS = 65_536;

  private static final FilterOptions DEFAULTS =
      new FilterOptions(null, null, null, null, null, null, 0, null, 64L << 30);

  /** Internal: refuses values that are out of range or that contradict each other. */
  public FilterOptions {
    if (fpp != null && !(fpp > 0 && fpp < 1)) {
      throw new UsageException(
          "--fpp must lie between 0 and 1, such as 0.01 for 1%, but is " + fpp + ".");
    }
    requireRange("--bits", bits, 1, 1L << 56);
    requireRange("--filter-size", sizeBytes, 8, 1L << 53);
    requireRange("--hashes", hashes, 1, MAX_HASHES);
    requireRange("--expected-keys", expectedKeys, 0, Long.MAX_VALUE);
    requireRange("--shards", shards, 1, MAX_SHARDS);
    requireRange("--max-filter-size", maxBytes, 1, Long.MAX_VALUE);
    if ((fpp == null ? 0 : 1) + (bits == null ? 0 : 1) + (sizeBytes == null ? 0 : 1) > 1) {
      throw new UsageException(
          "--fpp, --bits and --filter-size each set the size of the filter. Give only one.");
    }
    if (kind == FilterKind.BLOCKED && hashes != null && hashes != 8) {
      throw new UsageException(
          "A blocked filter always has 8 hashes. For --hashes " + hashes + " use --kind classic.");
    }
  }

  /** A filter for a rate of 1%, with everything else left to the planner. */
  public static FilterOptions defaults() {
    return DEFAULTS;
  }

  /** These options with the given kind. */
  public FilterOptions withKind(FilterKind kind) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given false-positive rate. */
  public FilterOptions withFpp(double fpp) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given number of positions, rounded up to fill blocks and shards. */
  public FilterOptions withBits(long bits) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given size, rounded down to fill blocks and shards. */
  public FilterOptions withSizeBytes(long sizeBytes) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given number of positions per key. */
  public FilterOptions withHashes(int hashes) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with room for the given number of distinct keys. */
  public FilterOptions withExpectedKeys(long expectedKeys) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given hash seed. */
  public FilterOptions withSeed(long seed) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given number of shards. */
  public FilterOptions withShards(int shards) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  /** These options with the given limit on the filter's size. */
  public FilterOptions withMaxBytes(long maxBytes) {
    return new FilterOptions(
        kind, fpp, bits, sizeBytes, hashes, expectedKeys, seed, shards, maxBytes);
  }

  private static void requireRange(String option, @Nullable Number value, long least, long most) {
    if (value != null && (value.longValue() < least || value.longValue() > most)) {
      String range = most == Long.MAX_VALUE ? "at least " + least : "from " + least + " to " + most;
      throw new UsageException(option + " must be " + range + ", but is " + value + ".");
    }
  }
}
