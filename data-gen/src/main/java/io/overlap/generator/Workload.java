package io.overlap.generator;

import io.overlap.model.UsageException;

/**
 * What to generate. Equal workloads give equal data, byte for byte.
 *
 * @param sides how many datasets
 * @param rows rows in each side
 * @param overlap the share of a side's distinct keys that every side has; the others are its own
 * @param duplicates the share of a side's rows that repeat another row
 * @param skew the Zipf exponent by which duplicates favour a few keys, or 0 to spread them widely
 */
public record Workload(
    Keys keys, int sides, long rows, double overlap, double duplicates, double skew, long seed) {
  private static final int MAX_SIDES = 26;
  private static final long MAX_ROWS = 1_000_000_000_000L;

  public Workload {
    require(sides >= 1 && sides <= MAX_SIDES, "--sides must be from 1 to " + MAX_SIDES, sides);
    require(rows >= 1 && rows <= MAX_ROWS, "--rows must be from 1 to " + MAX_ROWS, rows);
    require(overlap >= 0 && overlap <= 1, "--overlap must be from 0 to 1", overlap);
    require(duplicates >= 0 && duplicates <= 1, "--duplicates must be from 0 to 1", duplicates);
    require(skew >= 0 && skew <= 10, "--skew must be from 0 to 10", skew);
  }

  /** Two sides of a million rows, 80% of them distinct and a tenth of those shared. */
  public static Workload of(Keys keys) {
    return new Workload(keys, 2, 1_000_000, 0.1, 0.2, 0, 1);
  }

  public Workload withKeys(Keys keys) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withSides(int sides) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withRows(long rows) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withOverlap(double overlap) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withDuplicates(double duplicates) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withSkew(double skew) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  public Workload withSeed(long seed) {
    return new Workload(keys, sides, rows, overlap, duplicates, skew, seed);
  }

  private static void require(boolean holds, String rule, Number given) {
    if (!holds) {
      throw new UsageException(rule + ", not " + given + ".");
    }
  }
}
