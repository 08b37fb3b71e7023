package io.overlap.engine.prefilter;

import io.overlap.engine.Side;
import io.overlap.kernel.keys.Selection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a prefilter gains and costs. The unit is the time to read one byte of plain text and hash
 * its keys.
 *
 * @param members the side that the filter is built from, which is read once more for it
 * @param probed the other sides
 */
record PrefilterCosts(Selection.Kind kind, Side members, List<Side> probed) {
  /** What the further Spark jobs cost, whatever their size. */
  static final long OVERHEAD = 4 << 20;

  private static final double SHUFFLE_AND_REDUCE = 3;
  // A job too large for a broadcast also outgrows the page cache.
  private static final double LARGE_SHUFFLE_AND_REDUCE = 5;
  private static final double FINGERPRINT_OF_A_ROW = 25;

  // On a cluster's disks, a block of a few bytes takes about as long to fetch as one of 64 KB.
  private static final double SMALL_BLOCK = LARGE_SHUFFLE_AND_REDUCE * 64_000;
  private static final double PROBE = 0.35;
  private static final double CHEAP_BUILD = 1.3;
  // Any side but a cheap one is decoded twice, or persisted as it is read for the filter.
  private static final double COSTLY_BUILD = 2.3;

  private static final double LEAST_BITS_PER_ROW = 4;
  private static final double USUAL_BITS_PER_ROW = 6;
  private static final double MOST_BITS_PER_ROW = 24;
  static final long LEAST_FILTER_BYTES = 64 << 10;

  /**
   * The size of a filter of {@code rows} keys. The larger the probed sides are compared with the
   * members, the more bits each key gets.
   */
  static long filterBytes(long rows, long memberBytes, long probedBytes) {
    double doublings =
        Math.log(Math.max(1, (double) probedBytes / (memberBytes + 1))) / Math.log(2);
    double bitsPerRow = Math.min(MOST_BITS_PER_ROW, USUAL_BITS_PER_ROW + 2 * doublings);
    return Math.max(LEAST_FILTER_BYTES, (long) (rows * bitsPerRow / Byte.SIZE));
  }

  /** The size below which a filter lets too much through to be worth its pass. */
  static long leastFilterBytes(long rows) {
    return (long) (rows * LEAST_BITS_PER_ROW / Byte.SIZE);
  }

  long probedBytes() {
    return Side.bytesOf(probed);
  }

  /** The bytes that are still shuffled if {@code share} of the probed keys pass. */
  long shuffledBytes(double share) {
    double passing = share * probedBytes();
    double ofMembers =
        kind == Selection.Kind.INTERSECT
            ? Math.min((double) members.estimatedBytes(), passing / probed.size())
            : members.estimatedBytes();
    return (long) (passing + ofMembers);
  }

  boolean paysToBuild(double share) {
    double build = members.rereading() == Side.Rereading.CHEAP ? CHEAP_BUILD : COSTLY_BUILD;
    return gain(share) > build * members.estimatedBytes() + OVERHEAD;
  }

  /**
   * Whether {@link Fingerprints} of so many {@code rows}, over all sides and in so many shuffle
   * {@code blocks}, pay if {@code share} of the keys match.
   */
  boolean paysToCompare(double share, long rows, long blocks) {
    double saved =
        (1 - share)
            * (probedBytes() + (kind == Selection.Kind.INTERSECT ? members.estimatedBytes() : 0));
    double rereading =
        Stream.concat(Stream.of(members), probed.stream())
            .mapToDouble(
                side ->
                    side.estimatedBytes()
                        * (side.rereading() == Side.Rereading.CHEAP ? 1 : COSTLY_BUILD))
            .sum();
    return LARGE_SHUFFLE_AND_REDUCE * saved
        > rereading + FINGERPRINT_OF_A_ROW * rows + SMALL_BLOCK * blocks;
  }

  boolean paysOnceBuilt(double share) {
    return gain(share) > 0;
  }

  private double gain(double share) {
    double saved = members.estimatedBytes() + probedBytes() - shuffledBytes(share);
    // An intersect builds a second filter from the keys that pass, and probes the members with it.
    double secondFilter =
        kind == Selection.Kind.INTERSECT
            ? PROBE * members.estimatedBytes() + CHEAP_BUILD * share * probedBytes() / probed.size()
            : 0;
    return SHUFFLE_AND_REDUCE * saved - PROBE * probedBytes() - secondFilter;
  }
}
