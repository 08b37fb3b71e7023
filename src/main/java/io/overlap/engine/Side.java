package io.overlap.engine;

import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * One operand of a set operation: keys as bytes, in an encoding that all sides share. Its RDDs are
 * made only when asked for, since making one may already read the input.
 */
public final class Side {
  /** What a second reading is like, from best to worst. */
  public enum Rereading {
    CHEAP,
    /** It decodes, and still costs less than writing a copy and reading that. */
    MODERATE,
    COSTLY,
    /** It is costly, and gives the same keys in another order. */
    UNORDERED,
    /** It may give other keys. */
    UNSAFE
  }

  private static final long ASSUMED_SPLIT_BYTES = 128 << 20;

  private final long estimatedBytes;
  private final Rereading rereading;
  private final Supplier<JavaRDD<KeyBatch>> keys;
  private Supplier<Stage.Read> read;
  private @Nullable Supplier<JavaRDD<KeyBatch>> sample;
  private @Nullable Supplier<JavaRDD<ValueChunk>> values;
  private @Nullable Slices slices;

  /**
   * Keys that stay in their partitions. {@code estimatedBytes} is about what they take, with one
   * byte more for each.
   */
  public Side(long estimatedBytes, Rereading rereading, Supplier<JavaRDD<KeyBatch>> keys) {
    this.estimatedBytes = estimatedBytes;
    this.rereading = rereading;
    this.keys = keys;
    int splits = (int) Math.min(Layout.MAX_TASKS, estimatedBytes / ASSUMED_SPLIT_BYTES + 1);
    read = () -> Stage.Read.ofPartitions(estimatedBytes, splits);
  }

  /** Says what a stage reads to get these keys, and how far it may coalesce their partitions. */
  public Side withRead(Supplier<Stage.Read> given) {
    return with(copy -> copy.read = given);
  }

  /** Lets a planner read the start of a few partitions of {@code same}, which holds these keys. */
  public Side withSample(Supplier<JavaRDD<KeyBatch>> same) {
    return with(copy -> copy.sample = same);
  }

  /**
   * This side with its keys also available as integers: {@code same} gives the values whose
   * shortest decimals they are.
   */
  public Side withValues(Supplier<JavaRDD<ValueChunk>> same) {
    return with(copy -> copy.values = same);
  }

  /** Records what an earlier stage found these keys to take, which can spare a reading. */
  public Side withSlices(Slices found) {
    return with(copy -> copy.slices = found);
  }

  /** This side for a stage that must not coalesce its partitions. */
  public Side inOwnPartitions() {
    return withRead(() -> read().withTasks(read().mostTasks(), read().mostTasks()));
  }

  /**
   * A side of {@code others}, which are computed from this side's splits, partition by partition.
   */
  public Side derived(long bytes, Rereading again, Supplier<JavaRDD<KeyBatch>> others) {
    return new Side(bytes, again, others).withRead(read);
  }

  /** All keys of one or more {@code sides}. */
  public static Side concat(List<Side> sides) {
    Rereading worst =
        sides.stream().map(Side::rereading).max(Comparator.naturalOrder()).orElseThrow();
    var all = new Side(bytesOf(sides), worst, () -> union(sides, Side::keys));
    all.read = () -> Stage.Read.of(sides);
    all.sample = sides.stream().allMatch(Side::hasSample) ? () -> union(sides, Side::sample) : null;
    all.values = sides.stream().allMatch(Side::hasValues) ? () -> union(sides, Side::values) : null;
    return all;
  }

  public static long bytesOf(List<Side> sides) {
    return sides.stream().mapToLong(Side::estimatedBytes).sum();
  }

  public long estimatedBytes() {
    return estimatedBytes;
  }

  public Rereading rereading() {
    return rereading;
  }

  public boolean isRepeatable() {
    return rereading != Rereading.UNSAFE;
  }

  /** Whether each reading gives the same keys in the same partitions and order. */
  public boolean isInOrder() {
    return rereading.compareTo(Rereading.COSTLY) <= 0;
  }

  public JavaRDD<KeyBatch> keys() {
    return keys.get();
  }

  public Stage.Read read() {
    return read.get();
  }

  public Optional<Slices> slices() {
    return Optional.ofNullable(slices);
  }

  public boolean hasSample() {
    return sample != null;
  }

  public JavaRDD<KeyBatch> sample() {
    return Objects.requireNonNull(sample).get();
  }

  public boolean hasValues() {
    return values != null;
  }

  public JavaRDD<ValueChunk> values() {
    return Objects.requireNonNull(values).get();
  }

  /** The keys that {@code filter} leaves, which take about {@code bytes}. */
  public Side filtered(long bytes, UnaryOperator<JavaRDD<KeyBatch>> filter) {
    return filtered(bytes, Rereading.UNORDERED, filter);
  }

  /** The keys that {@code filter} leaves in their order, which take about {@code bytes}. */
  public Side filteredInOrder(long bytes, UnaryOperator<JavaRDD<KeyBatch>> filter) {
    return filtered(bytes, isInOrder() ? Rereading.COSTLY : Rereading.UNORDERED, filter);
  }

  private Side filtered(
      long bytes, Rereading ifRepeatable, UnaryOperator<JavaRDD<KeyBatch>> filter) {
    JavaRDD<KeyBatch> left = filter.apply(keys());
    return isRepeatable()
        ? derived(bytes, ifRepeatable, () -> left).withSample(() -> left)
        : derived(bytes, Rereading.UNSAFE, () -> left);
  }

  /** These keys, persisted on the executors' disks at their first reading if they could change. */
  public Side repeatable(Run run) {
    return isRepeatable() ? this : persisted(run);
  }

  /** These keys, persisted on the executors' disks at their first reading. */
  public Side persisted(Run run) {

    JavaRDD<Block> packed = KeyBlocks.pack(run, keys());
    JavaRDD<KeyBatch> copy =
        KeyBlocks.unpack(
            isInOrder()
                ? run.scratch().persist(packed)
                : run.scratch().persistUnrepeatable(packed));
    return asPersisted(() -> copy).withSample(() -> copy);
  }

  /** The stage that {@link #persisted} adds. Spark runs it within the first one that reads. */
  public Stage persisting(String name) {
    return Stage.of(name, read()).keeping(estimatedBytes);
  }

  /** These keys as later stages see them, once they are persisted as {@code copy}. */
  public Side asPersisted(Supplier<JavaRDD<KeyBatch>> copy) {
    return new Side(estimatedBytes, Rereading.CHEAP, copy)
        .withRead(
            () ->
                new Stage.Read(List.of(), estimatedBytes, read().leastTasks(), read().mostTasks()));
  }

  private Side with(Consumer<Side> change) {
    Side copy = new Side(estimatedBytes, rereading, keys);
    copy.read = read;
    copy.sample = sample;
    copy.values = values;
    copy.slices = slices;
    change.accept(copy);
    return copy;
  }

  private static <T> JavaRDD<T> union(List<Side> sides, Function<Side, JavaRDD<T>> part) {
    return Partitions.concat(sides.stream().map(part).toList());
  }
}
