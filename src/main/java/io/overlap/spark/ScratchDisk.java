package io.overlap.spark;

import io.overlap.kernel.keys.Block;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;

/** What a run holds on the executors' disks, over all of them, and how much it may hold. */
public final class ScratchDisk {
  /** The local property that says which pass a Spark job belongs to, as {@code 2/5}. */
  public static final String PASS = "overlap.pass";

  /** Each pass reads the inputs again, so a job that needs more is refused. */
  public static final int MAX_PASSES = 100;

  /**
   * About the most that a bucket takes when it is split on disk, for each byte that was shuffled.
   */
  public static final double SPILL_RATIO = 2;

  // The rest is for the headers of blocks, Spark's indexes, and the spills of running tasks.
  private static final double PLANNED_SHARE = 0.9;

  private final Run run;
  private final List<Shuffle> shuffles = new ArrayList<>();
  private final List<PartitionSum> persisted = new ArrayList<>();
  private OptionalLong givenBytes = OptionalLong.empty();
  private boolean followsFreeSpace;
  private double plannedShare = PLANNED_SHARE;
  private ResultNeeds resultNeeds = ResultNeeds.FOLDER;
  private boolean hasUnrepeatableInput;

  private int passNumber;

  private static final class Shuffle {
    final String stage;
    final int pass;
    final int id;
    final int partitions;
    final PartitionSum bytes;
    boolean isRemoved;

    Shuffle(String stage, int pass, ShuffleDependency<?, ?, ?> dependency, PartitionSum bytes) {
      this.stage = stage;
      this.pass = pass;
      this.bytes = bytes;
      id = dependency.shuffleId();
      partitions = dependency.partitioner().numPartitions();
    }
  }

  ScratchDisk(Run run) {
    this.run = run;
  }

  /**
   * Sets the limit that the user has {@code given}. With none, it is the free space in local mode.
   * A cluster's free space is not known.
   *
   * @param buckets their number, if the user has set it
   */
  public void limitTo(OptionalLong given, OptionalInt buckets, ResultNeeds needs) {
    // Buckets that were not planned to fit in memory may each be written again as they are split,
    // with a state beside each key.
    plannedShare =
        PLANNED_SHARE
            / (1
                + SPILL_RATIO
                    * Math.min(
                        1, (double) run.capacity().cores() / buckets.orElse(Integer.MAX_VALUE)));
    givenBytes = given;
    resultNeeds = needs;
    followsFreeSpace = given.isEmpty() && run.spark().isLocal();
  }

  /**
   * Stops treating the free space as a limit. A job that cannot divide all its work into passes
   * should try to run, and not be refused on an estimate.
   */
  public void ignoreFreeSpace() {
    followsFreeSpace = false;
  }

  /** Says that a lost part of the result might not be the same if it were computed again. */
  public void expectUnrepeatableInput() {
    hasUnrepeatableInput = true;
  }

  public int waitingCopies() {
    return resultNeeds.waitingCopies();
  }

  public long limitBytes() {
    return followsFreeSpace
        ? heldBytes() + freeBytes(run.spark())
        : givenBytes.orElse(Long.MAX_VALUE);
  }

  /** Whether the user has set the limit, so that a guess at an input's size is not good enough. */
  public boolean isLimitGiven() {
    return givenBytes.isPresent();
  }

  /** How many more bytes of blocks may be shuffled or persisted. */
  public long roomBytes() {
    long limit = limitBytes();
    return limit == Long.MAX_VALUE
        ? limit
        : Math.max(0, (long) (limit * plannedShare) - heldBytes());
  }

  /**
   * The room for a shuffle whose result can be as large as itself. If the limit is the free space,
   * the result needs room there too. A limit that the user gave does not count the output.
   */
  public long shuffleRoomBytes() {
    int resultCopies = resultNeeds.isWritten() ? Math.max(1, waitingCopies()) : 0;
    return followsFreeSpace ? roomBytes() / (1 + resultCopies) : roomBytes();
  }

  /** Says that the job needs room for {@code moreBytes} beside what it holds. */
  public UsageException refusal(long moreBytes, String advice) {
    // A little more than that, since the next run hashes differently and the size is rounded.
    long neededBytes = (long) ((heldBytes() + moreBytes) / plannedShare * 1.2);
    return new UsageException(
        "This job needs about %s of scratch disk, and %s. %s%s"
            .formatted(
                Sizes.format(neededBytes),
                (isLimitGiven() ? "--max-scratch is %s" : "has %s")
                    .formatted(Sizes.format(limitBytes())),
                isLimitGiven() ? "Raise it." : "Free some, or choose a larger disk with TMPDIR.",
                advice));
  }

  /** The way out, if there is one, where the result does not fit. */
  public String adviceOnResult() {
    return waitingCopies() == 0
        ? ""
        : " It needs less for a result that is counted, or written unsorted to a folder.";
  }

  /**
   * If a limit was given, computes {@code result} for its size, and refuses to write so many {@code
   * copies} of it past that limit. A plan can only guess at this size: a result may be far larger
   * than its shuffle, or far smaller.
   */
  public <T> void checkRoomFor(JavaRDD<T> result, PartitionSum.Measure<T> size, int copies) {
    if (isLimitGiven()) {
      checkRoomFor(
          copies
              * run.step(
                  "Measuring the result", () -> result.map(size::applyAsLong).fold(0L, Long::sum)));
    }
  }

  /** Refuses to write a result of {@code bytes} past a given limit. */
  public void checkRoomFor(long bytes) {
    checkRoomFor(bytes, adviceOnResult());
  }

  /** Refuses to write {@code bytes} past a given limit. */
  public void checkRoomFor(long bytes, String advice) {
    if (isLimitGiven() && bytes > roomBytes()) {
      throw refusal(bytes, advice);
    }
  }

  /** Persists a result for which there {@link #checkRoomFor is room}. */
  public <T> JavaRDD<T> persistResult(JavaRDD<T> result, PartitionSum.Measure<T> size) {
    checkRoomFor(result, size, 1);
    return run.persist(
        counted(result, size), hasUnrepeatableInput ? replicated() : StorageLevel.DISK_ONLY());
  }

  /** Persists a result that is then shuffled to be sorted. The later copies must fit too. */
  public JavaRDD<Block> persistToSort(JavaRDD<Block> result) {
    checkRoomFor(result, Block::streamBytes, Math.max(2, waitingCopies()));
    return persist(result);
  }

  /** Persists the copy of an input that may give other rows, or another order, a second time. */
  public JavaRDD<Block> persistUnrepeatable(JavaRDD<Block> copy) {
    return run.persist(counted(copy, Block::streamBytes), replicated());
  }

  // Spark makes a new replica when it loses one. A limit on scratch disk is planned for one copy.
  private StorageLevel replicated() {
    return run.spark().isLocal() || isLimitGiven()
        ? StorageLevel.DISK_ONLY()
        : StorageLevel.DISK_ONLY_2();
  }

  /** Persists blocks that count towards the limit. */
  public JavaRDD<Block> persist(JavaRDD<Block> blocks) {
    return persist(blocks, Block::streamBytes);
  }

  /** Persists elements that count towards the limit, of which {@code size} gives the bytes. */
  public <T> JavaRDD<T> persist(JavaRDD<T> elements, PartitionSum.Measure<T> size) {
    return run.persist(counted(elements, size), StorageLevel.DISK_ONLY());
  }

  private <T> JavaRDD<T> counted(JavaRDD<T> elements, PartitionSum.Measure<T> size) {
    var bytes = new PartitionSum(run);
    persisted.add(bytes);
    return bytes.over(elements, size);
  }

  /** Registers a shuffle that the {@code stage} of this name writes. */
  public void add(String stage, ShuffleDependency<?, ?, ?> shuffle, PartitionSum bytes) {
    shuffles.add(new Shuffle(stage, passNumber, shuffle, bytes));
  }

  /** The stages that have written a shuffle so far, as their tasks reported them. */
  public List<Report.StageFigures> stages() {
    Map<String, Map<Integer, List<Shuffle>>> byPass =
        shuffles.stream()
            .filter(shuffle -> shuffle.bytes.partitions() > 0)
            .collect(
                Collectors.groupingBy(
                    shuffle -> shuffle.stage,
                    LinkedHashMap::new,
                    Collectors.groupingBy(shuffle -> shuffle.pass)));
    List<Report.StageFigures> stages = new ArrayList<>();
    byPass.forEach(
        (name, passes) -> {
          List<Shuffle> all = passes.values().stream().flatMap(List::stream).toList();
          stages.add(
              new Report.StageFigures(
                  name,
                  all.stream().mapToInt(shuffle -> shuffle.bytes.partitions()).sum()
                      / passes.size(),
                  all.stream().mapToInt(shuffle -> shuffle.partitions).max().orElseThrow(),
                  passes.size(),
                  all.stream().mapToLong(shuffle -> shuffle.bytes.value()).sum()));
        });
    return stages;
  }

  /** The bytes of all blocks that were shuffled so far, before any compression by Spark. */
  public long shuffledBytes() {
    return shuffles.stream().mapToLong(shuffle -> shuffle.bytes.value()).sum();
  }

  /**
   * Runs one of several passes. Under a limit it then removes the files of its shuffles, but for
   * the last {@code keptShuffles}. Otherwise they stay, because Spark has to compute all of a
   * removed shuffle again if any part of what was made from it is lost.
   */
  public <T> T pass(int index, int count, int keptShuffles, Run.Step<T> step) {
    int first = shuffles.size();
    passNumber++;
    run.spark().setLocalProperty(PASS, count > 1 ? (index + 1) + "/" + count : null);
    try {
      T result = step.run();
      if (isLimitGiven() || followsFreeSpace) {
        shuffles.subList(first, shuffles.size() - keptShuffles).forEach(done -> remove(done, true));
      }
      return result;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    } finally {
      passNumber++;
      run.spark().setLocalProperty(PASS, null);
    }
  }

  /**
   * Runs {@code step}, after which nothing reads its shuffles. A given limit gets their room back.
   */
  public <T> T freeingShuffles(Supplier<T> step) {
    return isLimitGiven() ? pass(0, 1, 0, step::get) : step.get();
  }

  void removeAll(boolean waits) {
    shuffles.forEach(shuffle -> remove(shuffle, waits));
  }

  private void remove(Shuffle shuffle, boolean waits) {
    shuffle.isRemoved = true;
    if (!run.spark().sc().isStopped() && run.spark().sc().cleaner().isDefined()) {
      run.spark().sc().cleaner().get().doCleanupShuffle(shuffle.id, waits);
    }
  }

  private long heldBytes() {
    return Stream.concat(
            shuffles.stream().filter(shuffle -> !shuffle.isRemoved).map(shuffle -> shuffle.bytes),
            persisted.stream())
        .mapToLong(PartitionSum::value)
        .sum();
  }

  // Spark spreads its files evenly over the folders, so the fullest disk sets the limit.
  private static long freeBytes(JavaSparkContext spark) {
    try {
      Map<FileStore, Integer> folders = new HashMap<>();
      File[] all = spark.env().blockManager().diskBlockManager().localDirs();
      for (File folder : all) {
        folders.merge(Files.getFileStore(folder.toPath()), 1, Integer::sum);
      }
      double least = Long.MAX_VALUE;
      for (Map.Entry<FileStore, Integer> disk : folders.entrySet()) {
        least =
            Math.min(least, (double) disk.getKey().getUsableSpace() * all.length / disk.getValue());
      }
      return (long) least;
    } catch (IOException unknown) {
      return Long.MAX_VALUE / 2;
    }
  }
}
