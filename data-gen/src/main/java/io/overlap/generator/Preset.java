package io.overlap.generator;

import java.util.Locale;

/** The named workloads that the benchmarks run on. */
public enum Preset {
  QUERIES,
  QUERIES_SHARED,
  QUERIES_ZIPF,
  QUERIES_10X,
  QUERIES_1B,
  QUERIES_10B,
  QUERIES_HISTORY,
  URLS,
  INTEGERS,
  INTEGERS_4B,
  INTEGERS_10B;

  private static final long MILLION = 1_000_000;
  private static final long BILLION = 1_000_000_000;

  public Workload workload() {
    Workload queries = Workload.of(Keys.QUERIES).withRows(50 * MILLION);
    Workload integers = Workload.of(Keys.INTEGERS).withRows(100 * MILLION);
    return switch (this) {
      case QUERIES -> queries;
      case QUERIES_SHARED -> queries.withOverlap(0.9);
      case QUERIES_ZIPF -> queries.withDuplicates(0.5).withSkew(1);
      case QUERIES_10X -> queries.withRows(500 * MILLION);
      case QUERIES_1B -> queries.withSides(1).withRows(BILLION).withDuplicates(0);
      case QUERIES_10B -> queries.withRows(10 * BILLION);
      case QUERIES_HISTORY -> queries.withRows(200 * MILLION).withDuplicates(0).withOverlap(0.0125);
      case URLS -> Workload.of(Keys.URLS).withRows(10 * MILLION);
      case INTEGERS -> integers;
      case INTEGERS_4B -> integers.withSides(1).withRows(4 * BILLION).withDuplicates(0);
      // 2.5 billion distinct values a side and 4 billion in all, of the 4.29 billion there are.
      case INTEGERS_10B -> integers.withRows(10 * BILLION).withDuplicates(0.75).withOverlap(0.4);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
