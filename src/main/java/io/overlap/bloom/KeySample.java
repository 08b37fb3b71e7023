package io.overlap.bloom;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.kernel.FilterProbe;
import io.overlap.kernel.FilterShard;
import io.overlap.kernel.KeyBatch;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/**
 * The hashes, under seed 0, of the first keys of a few evenly spaced splits. It is no random
 * sample, so it only ever guides a plan whose answer does not depend on it.
 */
public final class KeySample implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_SPLITS = 4;
  private static final int MAX_KEYS = 128 << 10;
  private static final int MAX_BYTES = 16 << 20;

  private final long[] hashes;
  private final long lineBytes;
  private final boolean complete;

  private KeySample(long[] hashes, long lineBytes, boolean complete) {
    this.hashes = hashes;
    this.lineBytes = lineBytes;
    this.complete = complete;
  }

  /** Runs one short job. */
  public static KeySample of(JavaRDD<KeyBatch> keys) {
    int splits = keys.getNumPartitions();
    int taken = Math.min(splits, MAX_SPLITS);
    int[] chosen = IntStream.range(0, taken).map(i -> (int) ((long) i * splits / taken)).toArray();
    List<KeySample> heads =
        Arrays.stream(
                keys.mapPartitions(batches -> List.of(head(batches, taken)).iterator())
                    .collectPartitions(chosen))
            .map(one -> one.get(0))
            .toList();
    return new KeySample(
        heads.stream().flatMapToLong(head -> Arrays.stream(head.hashes)).toArray(),
        heads.stream().mapToLong(head -> head.lineBytes).sum(),
        taken == splits && heads.stream().allMatch(head -> head.complete));
  }

  private static KeySample head(Iterator<KeyBatch> batches, int heads) {
    Hasher64 hasher = Hashing.xxh64();
    long[] hashes = new long[MAX_KEYS / heads + KeyBatch.CAPACITY];
    long[] ofBatch = new long[KeyBatch.CAPACITY];
    int count = 0;
    long lineBytes = 0;
    while (count < MAX_KEYS / heads && lineBytes < MAX_BYTES / heads && batches.hasNext()) {
      KeyBatch keys = batches.next();
      FilterProbe.hash(hasher, keys, ofBatch);
      for (int i = 0; i < keys.size(); i++) {
        hashes[count++] = ofBatch[i];
        lineBytes += keys.length(i) + 1;
      }
    }
    return new KeySample(Arrays.copyOf(hashes, count), lineBytes, !batches.hasNext());
  }

  /** About how many keys, repeats included, there are in an input of this size as lines of text. */
  public long estimatedRows(long inputBytes) {
    if (complete || hashes.length == 0) {
      return hashes.length;
    }
    return Math.max(hashes.length, (long) ((double) inputBytes / lineBytes * hashes.length));
  }

  /** The share of the sample that passes a filter of one shard and seed 0. */
  public double sharePassing(FilterShard filter) {
    int passed = filter.cellsPass(hashes, hashes.length, new int[hashes.length]);
    return (double) passed / Math.max(1, hashes.length);
  }

  /**
   * Guesses which share of this input's keys is in another of {@code otherRows} rows, by comparing
   * the matches between the samples with those expected if the inputs held the same keys. It is 0
   * where the samples are too small to tell.
   */
  public double guessShareIn(KeySample other, long otherRows) {
    long[] sorted = other.hashes.clone();
    Arrays.sort(sorted);
    long repeated =
        IntStream.range(0, sorted.length)
            .filter(
                i ->
                    (i > 0 && sorted[i] == sorted[i - 1])
                        || (i + 1 < sorted.length && sorted[i] == sorted[i + 1]))
            .count();
    double repeatedShare = (double) repeated / Math.max(1, sorted.length);
    double sampledShare = (double) sorted.length / Math.max(1, otherRows);
    double matchesIfSame = hashes.length * (repeatedShare + (1 - repeatedShare) * sampledShare);
    long matches = Arrays.stream(hashes).filter(h -> Arrays.binarySearch(sorted, h) >= 0).count();
    return matchesIfSame < 50 ? 0 : Math.min(1, matches / matchesIfSame);
  }
}
