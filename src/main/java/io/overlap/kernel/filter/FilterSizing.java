package io.overlap.kernel.filter;

import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Predicts a filter's false-positive rate, and finds the smallest filter that has a given one. */
public final class FilterSizing {
  /** How much larger than a classic filter a blocked one may be and still be the default. */
  private static final double BLOCKED_ALLOWANCE = 1.3;

  private FilterSizing() {}

  /** The filter that {@code options} call for when it is to hold {@code keys} distinct keys. */
  public static FilterShape shape(FilterOptions options, long keys) {
    FilterKind kind = options.kind() == null ? defaultKind(options, keys) : options.kind();
    int shards = options.shards() == null ? 1 : options.shards();
    long cells = cells(kind, options, keys, FilterShape.cellStep(kind, shards));
    return new FilterShape(kind, cells, hashes(kind, options, cells, keys), options.seed(), shards);
  }

  /** Refuses a filter past the limit of {@code options}, with the size needed and the choices. */
  public static void requireWithinLimit(FilterShape shape, FilterOptions options, long keys) {
    Optional<String> objection = sizeLimitMessage(shape, options, keys);
    if (objection.isPresent()) {
      throw new UsageException(objection.get());
    }
  }

  /** The message that {@link #requireWithinLimit} would throw, if any. */
  public static Optional<String> sizeLimitMessage(
      FilterShape shape, FilterOptions options, long keys) {
    if (shape.bytes() <= options.maxBytes()) {
      return Optional.empty();
    }
    long affordableCells = Math.max(1, options.maxBytes() / 8 * 64 / cellBits(shape.kind()));
    return Optional.of(
        String.format(
            Locale.ROOT,
            "A %s filter for %,d keys at a rate of %.3g needs %s, more than the limit of %s,"
                + " within which the best rate is %.3g. Raise --max-filter-size (the filter is"
                + " then sharded), accept a higher --fpp, or use the exact method, which needs no"
                + " filter.",
            shape.kind(),
            keys,
            rate(shape, keys),
            Sizes.format(shape.bytes()),
            Sizes.format(options.maxBytes()),
            classicRate(affordableCells, bestHashes(affordableCells, keys), keys)));
  }

  /** The share of non-members that pass a filter that holds {@code keys} distinct keys. */
  public static double rate(FilterShape shape, long keys) {
    return rate(shape.kind(), shape.cells(), shape.hashes(), keys);
  }

  /**
   * The rate that a new filter must meet: the one asked for or, where its size was given, the one
   * that follows from {@code keys}.
   */
  public static double promisedRate(FilterShape shape, FilterOptions options, long keys) {
    return isFixed(options) ? rate(shape, Math.max(1, keys)) : rateOf(options);
  }

  public static long expectedKeys(FilterOptions options) {
    if (options.expectedKeys() == null) {
      throw new UsageException("Give the number of distinct keys with --expected-keys.");
    }
    return options.expectedKeys();
  }

  private static double rate(FilterKind kind, long cells, int hashes, long keys) {
    return kind == FilterKind.BLOCKED ? blockedRate(cells, keys) : classicRate(cells, hashes, keys);
  }

  /** Bloom's formula, plus the chance of sharing all 64 bits of the hash with a member. */
  private static double classicRate(long cells, int hashes, long keys) {
    double fill = -Math.expm1(-(double) hashes * (double) keys / (double) cells);
    return Math.min(1, Math.pow(fill, hashes) + keys * 0x1p-64);
  }

  /**
   * The rate of one block, averaged over the Poisson distribution of block loads (Putze, Sanders
   * and Singler, "Cache-, Hash- and Space-Efficient Bloom Filters"), plus the chance of sharing
   * with a member of the block the 32 bits that pick the lanes.
   */
  private static double blockedRate(long cells, long keys) {
    double meanLoad = (double) keys * FilterShape.BLOCK_BITS / (double) cells;
    if (meanLoad > 600) {
      return 1;
    }
    double rate = meanLoad * 0x1p-32;
    double chanceOfLoad = Math.exp(-meanLoad);
    double laneClear = 1;
    for (int load = 1; load < 2 * meanLoad + 60; load++) {
      chanceOfLoad *= meanLoad / load;
      laneClear *= 31.0 / 32;
      rate += chanceOfLoad * Math.pow(1 - laneClear, FilterShape.BLOCK_HASHES);
    }
    return Math.min(1, rate);
  }

  private static FilterKind defaultKind(FilterOptions options, long keys) {
    if (options.bits() != null || options.hashes() != null) {
      return FilterKind.CLASSIC;
    }
    // Compared at a size where rounding to whole blocks plays no part, unless the size is given.
    long manyKeys = options.sizeBytes() == null ? Math.max(keys, 1 << 20) : keys;
    long classicCells = cells(FilterKind.CLASSIC, options, manyKeys, 1);
    double classicRate = classicRate(classicCells, bestHashes(classicCells, manyKeys), manyKeys);
    return classicCells >= FilterShape.BLOCK_BITS
            && blockedRate((long) (classicCells * BLOCKED_ALLOWANCE), manyKeys) <= classicRate
        ? FilterKind.BLOCKED
        : FilterKind.CLASSIC;
  }

  private static long cells(FilterKind kind, FilterOptions options, long keys, long step) {
    if (options.bits() != null) {
      return (options.bits() + step - 1) / step * step;
    }
    if (options.sizeBytes() != null) {
      return Math.max(1, options.sizeBytes() / 8 * 64 / cellBits(kind) / step) * step;
    }
    long tooFewSteps = 0;
    long enoughSteps = FilterShape.MAX_CELLS / step;
    if (!meetsRate(kind, options, enoughSteps * step, keys)) {
      throw new UsageException(
          String.format(
              Locale.ROOT,
              "No %s filter reaches a rate of %.3g for %,d keys with a 64-bit hash. Accept a"
                  + " higher --fpp, or use the exact method, which needs no filter.",
              kind,
              rateOf(options),
              keys));
    }
    while (enoughSteps - tooFewSteps > 1) {
      long steps = (tooFewSteps + enoughSteps) / 2;
      if (meetsRate(kind, options, steps * step, keys)) {
        enoughSteps = steps;
      } else {
        tooFewSteps = steps;
      }
    }
    return enoughSteps * step;
  }

  private static boolean meetsRate(FilterKind kind, FilterOptions options, long cells, long keys) {
    long someKeys = Math.max(1, keys);
    return rate(kind, cells, hashes(kind, options, cells, someKeys), someKeys) <= rateOf(options);
  }

  private static int hashes(FilterKind kind, FilterOptions options, long cells, long keys) {
    if (kind == FilterKind.BLOCKED) {
      return FilterShape.BLOCK_HASHES;
    }
    return options.hashes() == null ? bestHashes(cells, Math.max(1, keys)) : options.hashes();
  }

  /** The number of hashes past which one more gains less than a thousandth. */
  private static int bestHashes(long cells, long keys) {
    int hashes = 1;
    while (hashes < FilterOptions.MAX_HASHES
        && classicRate(cells, hashes + 1, keys) < 0.999 * classicRate(cells, hashes, keys)) {
      hashes++;
    }
    return hashes;
  }

  private static int cellBits(FilterKind kind) {
    return Long.SIZE / FilterShape.cellsPerWord(kind);
  }

  /** Whether the size is given outright instead of following from a rate. */
  public static boolean isFixed(FilterOptions options) {
    return options.bits() != null || options.sizeBytes() != null;
  }

  /** The rate that was asked for, or the default. */
  public static double rateOf(FilterOptions options) {
    return Objects.requireNonNullElse(options.fpp(), FilterOptions.DEFAULT_FPP);
  }
}
