package io.overlap.engine;

import io.overlap.kernel.keys.Selection;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.Capacity;
import io.overlap.spark.ScratchDisk;
import java.util.List;

/**
 * The sizes of a {@link Stage}. A wrong estimate costs time and never correctness.
 *
 * <p>Spark fetches a block for each pair of a task and a partition, and clusters slow down when
 * blocks fall to tens of kilobytes (Shen et al., "Magnet", PVLDB 13(12)). So where the best sizes
 * would give small blocks, tasks and partitions both shrink towards the square root of the number
 * of blocks that the shuffle can fill. Two things come first: every core gets a task while tasks
 * still get a few megabytes, and a task gets no more than it can hold.
 *
 * @param tasks the map tasks of each pass
 * @param partitions the reduce partitions of each pass; 0 without a shuffle
 * @param passBytes what one pass shuffles
 * @param memoryBytes the budget for reducing one partition
 */
public record Layout(int tasks, int partitions, int passes, long passBytes, long memoryBytes) {
  /** The driver keeps about 4 KB for each task of a stage. */
  public static final int MAX_TASKS = 200_000;

  private static final long BLOCK_BYTES = 100_000;

  // Fetching this many replies takes a few seconds of one core, however small they are.
  private static final int FEW_BLOCKS = 1 << 16;

  private static final long MIN_TASK_BYTES = 1 << 20;
  private static final long BYTES_WORTH_A_CORE = 8 << 20;
  private static final long BEST_SPLIT_BYTES = 128 << 20;

  // A row takes two bytes or more, so the index of a row in its split fits an int.
  private static final long MAX_SPLIT_BYTES = 4_000_000_000L;
  private static final int MAX_GIVEN_SPLITS = 1 << 20;

  // The table of a bucket this size stays in a processor's last-level cache.
  private static final long BEST_BUCKET_BYTES = 16 << 20;

  // A set takes about twice the bytes of its keys, and short keys more.
  private static final int BUDGET_PER_KEY_BYTE = 3;

  // A running task may hold its data on disk twice. With this many tasks for each core, that stays
  // within the tenth of scratch disk that is not planned.
  private static final int TASKS_PER_CORE_ON_A_FULL_DISK = 20;

  /** The sizes of {@code stage}, with {@code roomBytes} of scratch disk over all executors. */
  public static Layout of(Stage stage, Capacity capacity, Tuning tuning, long roomBytes) {
    long memoryBytes = tuning.bucketMemoryBytes().orElse(capacity.taskMemoryBytes());
    Stage.Read read = stage.read();
    Stage.Shuffle shuffle = stage.shuffle();
    if (shuffle == null) {
      return new Layout(read.mostTasks(), 0, 1, 0, memoryBytes);
    }
    long replyBytes = stage.replyBytes();
    int passes = passes(stage, shuffle, roomBytes);
    long bytes = shuffle.bytes() / passes;
    boolean isDiskFull = bytes > roomBytes / 3;
    long busy = (long) capacity.cores() * (isDiskFull ? TASKS_PER_CORE_ON_A_FULL_DISK : 1);

    // A task holds a bit for each row that it gets a reply for, and twice while it joins them.
    long tasksForMemory = Math.min(MAX_TASKS, replyBytes / (capacity.taskMemoryBytes() / 8) + 1);
    Bounds tasks =
        new Bounds(read.leastTasks(), Math.min(MAX_TASKS, read.mostTasks()))
            .raisedTo(Math.max(tasksForMemory, Math.min(busy, read.bytes() / BYTES_WORTH_A_CORE)));
    Bounds partitions =
        partitions(shuffle, passes, capacity, tuning, memoryBytes)
            .raisedTo(isDiskFull ? busy : Math.min(busy, bytes / BYTES_WORTH_A_CORE));

    long blocks = bytes / BLOCK_BYTES;
    if (stage.reply() != null) {
      blocks = Math.min(blocks, Math.max(FEW_BLOCKS, replyBytes / passes / BLOCK_BYTES));
    }
    // A task cannot split a range of hashes again to fit the cache. So ranges keep their best
    // number as long as possible, and the map tasks become fewer first.
    long share =
        shuffle.target() == Stage.Target.RANGES
            ? blocks / partitions.best()
            : (long) Math.sqrt((double) blocks);
    int reducers = partitions.nearest(blocks / tasks.nearest(share, capacity), capacity);
    return new Layout(
        tasks.nearest(blocks / reducers, capacity), reducers, passes, bytes, memoryBytes);
  }

  /**
   * The size of the splits of inputs whose keys take {@code bytes}: that for shuffling them all.
   */
  public static long splitBytes(long bytes, Capacity capacity, Tuning tuning) {
    if (tuning.splitBytes().isPresent()) {
      return checked(tuning.splitBytes().getAsLong(), bytes);
    }
    // A map task that fits its memory writes its output once, with no spill to merge.
    long bestBytes =
        Math.min(
            evenShareBytes(bytes, capacity),
            Math.max(MIN_TASK_BYTES, Math.min(BEST_SPLIT_BYTES, capacity.taskMemoryBytes() / 2)));
    // Leave room under MAX_TASKS for one more split in each input, for its remainder.
    int most = (int) Math.min(MAX_TASKS - Selection.MAX_SIDES, divideUp(bytes, bestBytes));
    var read =
        new Stage.Read(List.of(), bytes, (int) Math.min(most, bytes / MAX_SPLIT_BYTES + 1), most);
    Stage all = Stage.of("", read, Stage.Shuffle.toBuckets(bytes, bytes));
    int tasks = of(all, capacity, Tuning.AUTOMATIC, Long.MAX_VALUE).tasks;
    return Math.max(bestBytes, divideUp(bytes, tasks));
  }

  /** The partitions of a shuffle of {@code bytes} whose map tasks are not ours to choose. */
  public static int partitions(long bytes, Capacity capacity) {
    var read = new Stage.Read(List.of(), bytes, 1, MAX_TASKS);
    Stage all = Stage.of("", read, Stage.Shuffle.toBuckets(bytes, bytes));
    return of(all, capacity, Tuning.AUTOMATIC, Long.MAX_VALUE).partitions;
  }

  /** The most bytes of keys whose set is quick to build within {@code memoryBytes}. */
  public static long bestBucketBytes(long memoryBytes) {
    return Math.max(1, Math.min(BEST_BUCKET_BYTES, memoryBytes / BUDGET_PER_KEY_BYTE));
  }

  /** The average size of a block. */
  public long blockBytes() {
    return passBytes / tasks / Math.max(1, partitions);
  }

  public long partitionBytes() {
    return passBytes / Math.max(1, partitions);
  }

  /** The disk that running tasks need to split the partitions of {@code shuffleBytes} again. */
  public long spillBytes(long shuffleBytes, int cores) {
    long bytes = shuffleBytes / passes / Math.max(1, partitions);
    return bytes > memoryBytes / BUDGET_PER_KEY_BYTE
        ? (long) (ScratchDisk.SPILL_RATIO * bytes * Math.min(partitions, cores))
        : 0;
  }

  private static int passes(Stage stage, Stage.Shuffle shuffle, long roomBytes) {
    long keptBytes = stage.keptBytes() + stage.replyBytes();
    if (shuffle.target() == Stage.Target.RANGES) {
      roomBytes -= keptBytes;
    }
    long passes = divideUp(shuffle.bytes(), Math.max(1, roomBytes));
    return shuffle.target() == Stage.Target.OTHER
        ? 1
        : (int) Math.min(passes, ScratchDisk.MAX_PASSES);
  }

  private static Bounds partitions(
      Stage.Shuffle shuffle, int passes, Capacity capacity, Tuning tuning, long memoryBytes) {
    if (shuffle.target() == Stage.Target.BUCKETS && tuning.buckets().isPresent()) {
      return new Bounds(tuning.buckets().getAsInt(), tuning.buckets().getAsInt());
    }
    long bytes = shuffle.bytes() / passes;
    long best =
        shuffle.bestPartitions() > 0
            ? divideUp(shuffle.bestPartitions(), passes)
            : divideUp(
                bytes, Math.min(bestBucketBytes(memoryBytes), evenShareBytes(bytes, capacity)));
    return new Bounds(divideUp(shuffle.leastPartitions(), passes), Math.min(MAX_TASKS, best));
  }

  private static long evenShareBytes(long bytes, Capacity capacity) {
    return Math.max(MIN_TASK_BYTES, bytes / capacity.leastTasks() + 1);
  }

  private static long checked(long splitBytes, long bytes) {
    if (bytes / splitBytes > MAX_GIVEN_SPLITS) {
      throw new UsageException(
          "--split-size %s would cut %s into %s. Give a larger size, such as 64m."
              .formatted(
                  Sizes.format(splitBytes),
                  Sizes.format(bytes),
                  Printable.counted(bytes / splitBytes, "task")));
    }
    return splitBytes;
  }

  /** At least 1. */
  private static long divideUp(long value, long divisor) {
    return Math.max(0, value - 1) / divisor + 1;
  }

  /**
   * The fewest and the best number of tasks. If {@code least} is above {@code best}, {@code least}
   * is used.
   */
  private record Bounds(long least, long best) {
    Bounds raisedTo(long count) {
      return new Bounds(Math.max(least, Math.min(best, count)), best);
    }

    // A few tasks more than a multiple of the cores would leave the other cores idle meanwhile.
    int nearest(long wanted, Capacity capacity) {
      long count =
          wanted >= best
              ? best
              : wanted > capacity.cores() && wanted < capacity.leastTasks()
                  ? wanted - wanted % capacity.cores()
                  : wanted;
      return (int) Math.max(1, Math.max(least, count));
    }
  }
}
