package io.overlap.engine.roundtrip;

import io.overlap.engine.Layout;
import io.overlap.engine.Stage;
import io.overlap.engine.Tuning;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.Selection;
import io.overlap.spark.Capacity;
import io.overlap.spark.Run;
import io.overlap.spark.ScratchDisk;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * A filter that stays distributed and is never stored, and so has no limit on its size. A key's
 * fingerprint is its range and a few more bits of its hash. The task that owns a range marks each
 * side's fingerprints in a bit array, and answers for each row whether the sides that it must match
 * have its fingerprint too. Thrill's duplicate detection uses the same idea.
 */
public final class Fingerprints implements HashRouting {
  private static final long serialVersionUID = 1L;
  private static final String STAGE = "Shuffle a fingerprint of each key, and compare them";

  // An array of 2^26 bits stays in a processor's last-level cache.
  private static final int BEST_BITS = 26;
  private static final int LEAST_BITS = 6;
  private static final int MOST_BITS = 30;

  // A small job still has ranges to divide among passes.
  private static final int LEAST_RANGES = ScratchDisk.MAX_PASSES / 4;

  private final Selection.Kind kind;
  private final int ranges;
  private final int bits;
  private final long seed;

  /**
   * In an intersect, each row of every side learns whether all other sides have its fingerprint. In
   * a subtract, each row of the later sides learns whether the first side has it.
   */
  Fingerprints(Selection.Kind kind, int ranges, int bits, long seed) {
    this.kind = kind;
    this.ranges = ranges;
    this.bits = bits;
    this.seed = seed;
  }

  /** Fingerprints for {@code sides} that can take at least so many different {@code values}. */
  public static Fingerprints of(
      Capacity capacity,
      long roomBytes,
      Selection.Kind kind,
      List<HashedSide> sides,
      double values,
      long seed) {
    int mostBits = mostBits(capacity, kind);
    int least = (int) Math.max(LEAST_RANGES, Math.ceil(values / (1L << mostBits)));
    int best = (int) Math.max(capacity.leastTasks(), Math.ceil(values / (1L << BEST_BITS)));
    Stage stage = RoundTrip.stage(STAGE, sides, firstAnswered(kind), mostBits, least, best);
    Layout layout = Layout.of(stage, capacity, Tuning.AUTOMATIC, roomBytes);
    int ranges = Math.max(least, Math.min(best, layout.partitions() * layout.passes()));
    int bits = LEAST_BITS;
    while ((double) ranges * (1L << bits) < values) {
      bits++;
    }
    return new Fingerprints(kind, ranges, bits, seed);
  }

  /** The most values whose ranges one stage can have. */
  public static double mostValues(Capacity capacity, Selection.Kind kind) {
    return (double) Layout.MAX_TASKS * (1L << mostBits(capacity, kind));
  }

  /** How many different fingerprints there are. */
  public long values() {
    return (long) ranges << bits;
  }

  @Override
  public int ranges() {
    return ranges;
  }

  @Override
  public int bits() {
    return bits;
  }

  @Override
  public void route(KeyBatch keys, long[] hashes, int[] into) {
    KeyHash.FAST.hash(keys, seed, hashes);
    for (int i = 0; i < keys.size(); i++) {
      into[i] = KeyHash.bucketOf(hashes[i] >>> Integer.SIZE, ranges);
    }
  }

  /** The stage that {@link #compare} runs. */
  public Stage stage(List<HashedSide> sides) {
    return RoundTrip.stage(STAGE, this, sides, firstAnswered(kind));
  }

  /** {@code marked} learns how many fingerprints the first side of a subtract has in each range. */
  public RoundTrip compare(Run run, List<HashedSide> sides, PartitionAccumulator<Long> marked) {
    return RoundTrip.make(
        run,
        "Comparing fingerprints",
        STAGE,
        this,
        sides,
        firstAnswered(kind),
        (hashes, firstRange) -> answer(hashes, firstRange, marked));
  }

  private static int firstAnswered(Selection.Kind kind) {
    return kind == Selection.Kind.SUBTRACT ? 1 : 0;
  }

  private static int arrays(Selection.Kind kind) {
    return kind == Selection.Kind.SUBTRACT ? 1 : 2;
  }

  // A task's arrays take at most half of its memory.
  private static int mostBits(Capacity capacity, Selection.Kind kind) {
    long arrayBits = capacity.taskMemoryBytes() / 2 / arrays(kind) * Byte.SIZE;
    return Math.min(MOST_BITS, Long.SIZE - 1 - Long.numberOfLeadingZeros(arrayBits));
  }

  private JavaRDD<Block> answer(
      List<JavaRDD<Block>> hashes, int firstRange, PartitionAccumulator<Long> marked) {
    int sides = hashes.size();
    // An intersect knows its answers for the earlier sides only after the last, and reads their
    // shuffle again.
    List<JavaRDD<Block>> readings = new ArrayList<>(hashes);
    if (kind == Selection.Kind.INTERSECT) {
      readings.addAll(hashes.subList(0, sides - 1));
    }
    return Partitions.zip(readings)
        .mapPartitionsWithIndex(
            (partition, one) -> answer(sides, one.next(), firstRange + partition, marked), false);
  }

  private Iterator<Block> answer(
      int sides, List<Iterator<Block>> readings, int range, PartitionAccumulator<Long> marked) {
    int words = Math.max(1, (1 << bits) / Long.SIZE);
    TaskMemory.open(Long.MAX_VALUE).reserve((long) arrays(kind) * words * Long.BYTES);
    long[] buffer = new long[KeyBatch.CAPACITY];
    int[] hits = new int[KeyBatch.CAPACITY];
    long[] first = new long[words];
    readings
        .get(0)
        .forEachRemaining(
            block ->
                HashBlocks.read(
                    block, bits, buffer, (values, count, start) -> mark(values, count, first)));
    if (kind == Selection.Kind.SUBTRACT) {
      marked.record(range, countOnes(first));
      return answers(
          readings.subList(1, sides),
          range,
          (values, count, found) -> find(values, count, first, found));
    }
    long[] shared = first;
    for (Iterator<Block> side : readings.subList(1, sides - 1)) {
      long[] earlier = shared;
      long[] next = new long[words];
      side.forEachRemaining(
          block ->
              HashBlocks.read(
                  block,
                  bits,
                  buffer,
                  (values, count, start) -> findAndMark(values, count, earlier, hits, next)));
      shared = next;
    }
    long[] allButLast = shared;
    long[] all = new long[words];
    return Tasks.concat(
        answers(
            readings.subList(sides - 1, sides),
            range,
            (values, count, found) -> findAndMark(values, count, allButLast, found, all)),
        answers(
            readings.subList(sides, readings.size()),
            range,
            (values, count, found) -> find(values, count, all, found)));
  }

  private Iterator<Block> answers(List<Iterator<Block>> readings, int range, RoundTrip.Test test) {
    return RoundTrip.answer(
        readings.stream().reduce(Tasks::concat).orElseThrow(), range, bits, test);
  }

  private static long countOnes(long[] words) {
    long count = 0;
    for (long word : words) {
      count += Long.bitCount(word);
    }
    return count;
  }

  private static void mark(long[] values, int count, long[] words) {
    for (int i = 0; i < count; i++) {
      words[(int) (values[i] >>> 6)] |= 1L << values[i];
    }
  }

  // The first loop only loads, so that its cache misses overlap.
  private static int find(long[] values, int count, long[] words, int[] hits) {
    for (int i = 0; i < count; i++) {
      hits[i] = (int) (words[(int) (values[i] >>> 6)] >>> values[i]) & 1;
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      int isSet = hits[i];
      hits[found] = i;
      found += isSet;
    }
    return found;
  }

  private static int findAndMark(
      long[] values, int count, long[] words, int[] hits, long[] marked) {
    int found = find(values, count, words, hits);
    for (int i = 0; i < found; i++) {
      marked[(int) (values[hits[i]] >>> 6)] |= 1L << values[hits[i]];
    }
    return found;
  }
}
