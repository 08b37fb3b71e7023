package io.overlap.engine;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.TreeMerge;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

/**
 * What each slice of some keys takes in a shuffle. A pass takes consecutive slices.
 *
 * @param router gives each key's slice
 * @param keys how many keys each slice has, if its bytes are those of lines of text; else zeros
 * @param variance that of the sum of {@code bytes}, if they are estimated from a random sample
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Slices(KeyBlocks.Router router, long[] bytes, long[] keys, double variance) {
  /** The number of slices that are measured. */
  public static final int COUNT = 1024;

  /** Slices whose sizes are known. */
  public static Slices of(KeyBlocks.Router router, long[] bytes) {
    return new Slices(router, bytes, new long[bytes.length], 0);
  }

  /** Routes keys to slices for measuring, by a hash that says nothing about their buckets. */
  public static KeyBlocks.Router router(Run run) {
    return KeyBlocks.byHash(KeyHash.FAST, run.sliceSeed(), COUNT);
  }

  /**
   * Computes {@code blocks} of so many {@code buckets}, each of which lies in one slice, and keeps
   * only their sizes.
   */
  public static Slices measure(Run run, JavaRDD<Block> blocks, int buckets) {
    JavaRDD<long[]> sizes =
        blocks.mapPartitions(
            all -> {
              long[] own = new long[COUNT];
              all.forEachRemaining(block -> own[sliceOf(block, buckets)] += block.streamBytes());
              return List.of(own).iterator();
            });
    return of(router(run), sum(run, sizes, COUNT));
  }

  /** Runs a job that sums {@code sizes}, which are an array of this length for each partition. */
  public static long[] sum(Run run, JavaRDD<long[]> sizes, int length) {
    return run.step(
        "Measuring the shuffle", () -> TreeMerge.of(run, sizes, new long[length], Slices::add));
  }

  /** Adds {@code others} to {@code sums}, and returns those. */
  public static long[] add(long[] sums, long[] others) {
    Arrays.setAll(sums, slice -> sums[slice] + others[slice]);
    return sums;
  }

  /**
   * The slices of all {@code sides} together, with {@code extraBytes} for each key, if an earlier
   * stage has estimated them all in the same way.
   */
  static Optional<Slices> estimated(List<Side> sides, int extraBytes) {
    List<Slices> all = sides.stream().flatMap(side -> side.slices().stream()).toList();
    if (all.size() < sides.size() || all.stream().map(Slices::router).distinct().count() > 1) {
      return Optional.empty();
    }
    long[] sums = new long[all.get(0).bytes.length];
    for (Slices one : all) {
      Arrays.setAll(sums, slice -> sums[slice] + one.bytes[slice] + extraBytes * one.keys[slice]);
    }
    double variance = all.stream().mapToDouble(Slices::variance).sum();
    return Optional.of(new Slices(all.get(0).router, sums, new long[sums.length], variance));
  }

  static int sliceOf(Block block, int buckets) {
    return (int) ((long) block.bucket() * COUNT / buckets);
  }

  public long totalBytes() {
    return bytesOf(0, bytes.length);
  }

  /** The total size of the slices, plus a margin for the error of sampling. */
  public long mostBytes() {
    return totalBytes() + (long) errorBytes(Long.MAX_VALUE);
  }

  long bytesOf(int from, int toExclusive) {
    return Arrays.stream(bytes, from, toExclusive).sum();
  }

  long largestFrom(int from) {
    return Arrays.stream(bytes, from, bytes.length).max().orElseThrow();
  }

  /** How far off the size of a pass of {@code passBytes} can be: four standard errors. */
  double errorBytes(long passBytes) {
    return 4 * Math.sqrt(variance * Math.min(1, (double) passBytes / Math.max(1, totalBytes())));
  }
}
