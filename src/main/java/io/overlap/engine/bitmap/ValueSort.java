package io.overlap.engine.bitmap;

import static io.overlap.kernel.roaring.RoaringContainer.LOW_BITS;

import io.overlap.engine.Pass;
import io.overlap.engine.Runner;
import io.overlap.engine.Stage;
import io.overlap.kernel.integers.ValueBlockWriter;
import io.overlap.kernel.integers.ValueBlocks;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.spark.Capacity;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Packing;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Orders distinct values: keeps them packed, samples them, shuffles them into ranges of whole
 * containers, and sorts each range in memory. Bits stay bits, so a dense result moves few bytes.
 */
public final class ValueSort {
  private static final long BEST_RANGE_BYTES = 8 << 20;
  private static final long MIN_RANGE_BYTES = 64 << 10;
  // With this many samples for each range, none comes out at several times its share.
  private static final int SAMPLES_PER_RANGE = 32;

  /** Whether negative values come first, or last as in a Roaring file. */
  public enum Order {
    SIGNED(0),
    UNSIGNED(Long.MIN_VALUE);

    private final long flip;

    Order(long flip) {
      this.flip = flip;
    }

    /**
     * Maps a value to a number that sorts, as a signed long, in this order. Applying it twice gives
     * the value back.
     */
    long rank(long value) {
      return value ^ flip;
    }

    long rankOfContainer(long key) {
      return rank(key << LOW_BITS);
    }
  }

  private ValueSort() {}

  /** Computes {@code values} at once. A container that comes as bits must come whole. */
  static JavaRDD<ValueChunk> sort(Run run, IntegerResult values, Order order) {
    JavaRDD<Block> kept = run.scratch().persistToSort(values.pack(run));
    long bytes = kept.map(block -> (long) block.bytes().length).fold(0L, Long::sum);
    var read = new Stage.Read(List.of(), bytes, 1, kept.getNumPartitions());
    Pass pass = Runner.of(run).once(stage(read, run.capacity()));
    int ranges = pass.layout().partitions();
    JavaRDD<Block> ranged =
        ranges == 1
            ? Partitions.coalesceInOrder(kept, 1)
            : route(pass, kept, bounds(kept, bytes, ranges, order), order);
    return ranged.mapPartitions(blocks -> Tasks.iterate(new SortedRange(blocks, order)));
  }

  /** A range is sorted in memory, where it takes up to three times its bytes. */
  public static Stage stage(Stage.Read read, Capacity capacity) {
    long bytes = read.bytes();
    long mostBytes = capacity.taskMemoryBytes() / 8;
    long bestBytes =
        Math.max(MIN_RANGE_BYTES, Math.min(bytes / capacity.leastTasks(), BEST_RANGE_BYTES));
    return Stage.of(
        "Shuffle the values to ranges, and sort each",
        read,
        Stage.Shuffle.to(
            Stage.Target.OTHER,
            bytes,
            Math.toIntExact(bytes / mostBytes + 1),
            Math.toIntExact(bytes / bestBytes + 1)));
  }

  /** The ranks of the containers that start the second range and each later one. */
  private static long[] bounds(JavaRDD<Block> kept, long bytes, int ranges, Order order) {
    long stepLongs = bytes / Long.BYTES / ranges / SAMPLES_PER_RANGE + 1;
    long[] ranks =
        kept
            .mapPartitionsWithIndex(
                (partition, blocks) -> List.of(sample(partition, blocks, stepLongs)).iterator(),
                false)
            .collect()
            .stream()
            .flatMapToLong(Arrays::stream)
            .map(order::rankOfContainer)
            .sorted()
            .toArray();
    return LongStream.range(1, ranges)
        .map(range -> ranks[(int) (range * ranks.length / ranges)])
        .distinct()
        .toArray();
  }

  /** The container's key at every {@code stepLongs}th long of the blocks, from a random start. */
  private static long[] sample(int partition, Iterator<Block> blocks, long stepLongs) {
    LongStream.Builder keys = LongStream.builder();
    long next = new SplittableRandom(partition).nextLong(stepLongs);
    while (blocks.hasNext()) {
      Block block = blocks.next();
      int longs = block.bytes().length / Long.BYTES;
      for (; next < longs; next += stepLongs) {
        keys.add(
            ValueBlocks.formOf(block) == ValueBlocks.Form.BITS
                ? ValueBlocks.placeOf(block)
                : Words.getLong(block.bytes(), (int) next * Long.BYTES) >> LOW_BITS);
      }
      next -= longs;
    }
    return keys.build().toArray();
  }

  private static JavaRDD<Block> route(Pass pass, JavaRDD<Block> kept, long[] bounds, Order order) {
    JavaRDD<ValueChunk> values = IntegerResult.unpack(kept).values();
    int ranges = bounds.length + 1;
    JavaRDD<Block> routed =
        Packing.packValues(
            pass.run(),
            Partitions.coalesceInOrder(values, pass.layout().tasks()),
            (bufferBytes, out) ->
                new ValueBlockWriter(
                    0,
                    ranges,
                    key -> rangeOf(order.rankOfContainer(key), bounds),
                    bufferBytes,
                    out));
    return pass.shuffle(routed, ranges);
  }

  private static int rangeOf(long rank, long[] bounds) {
    int found = Arrays.binarySearch(bounds, rank);
    return found >= 0 ? found + 1 : ~found;
  }

  /** One range's lists, sorted, with its containers of bits in their places among them. */
  private static final class SortedRange implements Tasks.Producer<ValueChunk> {
    private final Order order;
    private final TaskMemory memory = TaskMemory.open(Long.MAX_VALUE);
    private final ValueBlocks decoder = new ValueBlocks();
    private final ValueBatch batch = new ValueBatch();
    private final TreeMap<Long, Block> containers = new TreeMap<>();
    private long[] ranks = new long[ValueBatch.CAPACITY];
    private int count;
    private int given;

    SortedRange(Iterator<Block> blocks, Order order) {
      this.order = order;
      blocks.forEachRemaining(this::add);
      Arrays.sort(ranks, 0, count);
    }

    @Override
    public @Nullable ValueChunk next() {
      long last = containers.isEmpty() ? Long.MAX_VALUE : containers.firstKey();
      batch.setSize(0);
      while (given < count && ranks[given] <= last && !batch.isFull()) {
        batch.add(order.rank(ranks[given++]));
      }
      if (batch.size() > 0) {
        return ValueChunk.of(batch);
      }
      if (!containers.isEmpty()) {
        return decoder.chunk(containers.pollFirstEntry().getValue());
      }
      ranks = new long[0];
      memory.close();
      return null;
    }

    private void add(Block block) {
      memory.reserve(block.bytes().length);
      if (ValueBlocks.formOf(block) == ValueBlocks.Form.BITS) {
        containers.put(order.rankOfContainer(ValueBlocks.placeOf(block)), block);
        return;
      }
      ValueBatch list = decoder.list(block);
      if (count + list.size() > ranks.length) {
        ranks = Arrays.copyOf(ranks, 2 * ranks.length);
      }
      for (int i = 0; i < list.size(); i++) {
        ranks[count++] = order.rank(list.values()[i]);
      }
    }
  }
}
