package io.overlap.engine.bloom;

import io.overlap.engine.Heads;
import io.overlap.engine.Side;
import io.overlap.engine.roundtrip.HashedSide;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.spark.Run;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * The quick hashes, under the run's filter seed, of the first keys of a few evenly spaced splits.
 * It is no random sample, so it only ever guides a plan whose answer does not depend on it.
 */
public final class KeySample implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_HEADS = 2;
  private static final int HEAD_KEYS = 48 << 10;
  private static final int HEAD_BYTES = 8 << 20;

  /** Fewer expected matches than this say too little about two inputs. */
  private static final int MIN_TELLING_MATCHES = 50;

  private final long[] hashes;
  private final long lineBytes;
  private final boolean complete;

  private KeySample(long[] hashes, long lineBytes, boolean complete) {
    this.hashes = hashes;
    this.lineBytes = lineBytes;
    this.complete = complete;
  }

  /** A sample of each side, from one short job. All must have one to give. */
  public static List<KeySample> of(Run run, List<Side> sides) {
    long seed = run.filterSeed();
    List<JavaRDD<KeyBatch>> rdds = sides.stream().map(Side::sample).toList();
    List<List<KeySample>> heads =
        run.step(
            "Sampling keys", () -> Heads.read(rdds, MAX_HEADS, batches -> head(batches, seed)));
    List<KeySample> samples = new ArrayList<>();
    for (int side = 0; side < rdds.size(); side++) {
      var none = new KeySample(new long[0], 0, rdds.get(side).getNumPartitions() <= MAX_HEADS);
      samples.add(heads.get(side).stream().reduce(none, KeySample::plus));
    }
    return samples;
  }

  /** The side's sample, or an empty one if it has none to give. */
  public static KeySample orEmpty(Run run, Side side) {
    return side.hasSample() ? of(run, List.of(side)).get(0) : new KeySample(new long[0], 0, false);
  }

  /** About how many rows {@code side} has. */
  static long rowsOf(Run run, Side side) {
    return side.slices()
        .map(slices -> Arrays.stream(slices.keys()).sum())
        .orElseGet(() -> orEmpty(run, side).estimatedRows(side.estimatedBytes()));
  }

  /** {@code side} with an estimate of its number of rows, for a plan. */
  static HashedSide hashed(Run run, Side side) {
    return new HashedSide(side, rowsOf(run, side));
  }

  private static KeySample head(Iterator<KeyBatch> batches, long seed) {
    long[] hashes = new long[HEAD_KEYS + KeyBatch.CAPACITY];
    long[] ofBatch = new long[KeyBatch.CAPACITY];
    int count = 0;
    long lineBytes = 0;
    while (count < HEAD_KEYS && lineBytes < HEAD_BYTES && batches.hasNext()) {
      KeyBatch keys = batches.next();
      KeyHash.FAST.hash(keys, seed, ofBatch);
      for (int i = 0; i < keys.size(); i++) {
        hashes[count++] = ofBatch[i];
        lineBytes += keys.length(i) + 1;
      }
    }
    return new KeySample(Arrays.copyOf(hashes, count), lineBytes, !batches.hasNext());
  }

  private KeySample plus(KeySample other) {
    long[] both = Arrays.copyOf(hashes, hashes.length + other.hashes.length);
    System.arraycopy(other.hashes, 0, both, hashes.length, other.hashes.length);
    return new KeySample(both, lineBytes + other.lineBytes, complete && other.complete);
  }

  /** About how many keys, repeats included, there are in an input of this size as lines of text. */
  public long estimatedRows(long inputBytes) {
    if (complete) {
      return hashes.length;
    }
    double rowBytes = hashes.length == 0 ? 16 : (double) lineBytes / hashes.length;
    return Math.max(hashes.length, (long) (inputBytes / rowBytes));
  }

  /** The share of the sample that passes a prefilter of the same run. */
  public double sharePassing(FilterShard filter) {
    int count = hashes.length;
    int passed = filter.cellsPass(hashes, count, new int[count], new long[count]);
    return (double) passed / Math.max(1, count);
  }

  /**
   * Guesses which share of this input's keys is in another of {@code otherRows} rows, by comparing
   * the matches between the samples with those expected if the inputs held the same keys. Where the
   * samples cannot tell, it is the share that was seen to match.
   */
  public double guessShareIn(KeySample other, long otherRows) {
    var others = new SeenHashes(other.hashes);
    long matches = 0;
    for (long hash : hashes) {
      matches += others.contains(hash) ? 1 : 0;
    }
    double repeatedShare = (double) others.repeated / Math.max(1, other.hashes.length);
    double sampledShare = (double) other.hashes.length / Math.max(1, otherRows);
    double matchesIfSame = hashes.length * (repeatedShare + (1 - repeatedShare) * sampledShare);
    // Far more matches than that come from inputs that are in the same order, such as sorted ones.
    boolean telling = matchesIfSame >= MIN_TELLING_MATCHES && matches < 2 * matchesIfSame;
    return Math.min(1, matches / (telling ? matchesIfSame : Math.max(1, hashes.length)));
  }

  /** A set of hashes in a plain array, as boxes would cost a tenth of a second in a cold JVM. */
  private static final class SeenHashes {
    private final long[] slots;
    long repeated;

    SeenHashes(long[] hashes) {
      slots = new long[Integer.highestOneBit(hashes.length + 1) * 4];
      for (long hash : hashes) {
        int slot = slotOf(hash);
        repeated += slots[slot] == 0 ? 0 : 1;
        slots[slot] = hash;
      }
    }

    boolean contains(long hash) {
      return slots[slotOf(hash)] != 0;
    }

    private int slotOf(long hash) {
      int slot = (int) hash & (slots.length - 1);
      while (slots[slot] != 0 && slots[slot] != hash) {
        slot = (slot + 1) & (slots.length - 1);
      }
      return slot;
    }
  }
}
