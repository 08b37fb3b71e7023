package io.overlap.model;

import io.overlap.model.internal.Sizes;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a job runs. Immutable: each {@code with} checks its value and returns a copy. */
public final class Options implements Cloneable {
  /** The most buckets that a job can have. */
  public static final int MAX_BUCKETS = 1 << 20;

  private static final long MIN_BUCKET_MEMORY_BYTES = 64 << 10;
  private static final long MAX_RECORD_LIMIT_BYTES = 256 << 20;

  private OptionalInt buckets = OptionalInt.empty();
  private OptionalLong bucketMemoryBytes = OptionalLong.empty();
  private OptionalLong splitBytes = OptionalLong.empty();
  private OptionalLong maxScratchBytes = OptionalLong.empty();
  private int maxKeyBytes = 1 << 20;
  private int maxRecordBytes = 16 << 20;
  private boolean integers;
  private PrefilterMode prefilter = PrefilterMode.AUTO;
  private @Nullable FilterOptions approximation;
  private Guards guards = Guards.none();
  private @Nullable String reportLocation;
  private @Nullable String signature;
  private boolean skipsExisting;

  private Options() {}

  /** Options that suit most jobs. */
  public static Options defaults() {
    return new Options();
  }

  /** Sets the number of buckets. By default it follows from the inputs' size and task memory. */
  public Options withBuckets(int count) {
    if (count < 1 || count > MAX_BUCKETS) {
      throw new UsageException(
          "--buckets must be from 1 to " + MAX_BUCKETS + ", not " + count + ".");
    }
    return with(copy -> copy.buckets = OptionalInt.of(count));
  }

  /** Limits the memory for reducing one bucket. By default it is a task's share of the heap. */
  public Options withBucketMemoryBytes(long bytes) {
    checkSize("--bucket-memory", bytes, MIN_BUCKET_MEMORY_BYTES, 1L << 40);
    return with(copy -> copy.bucketMemoryBytes = OptionalLong.of(bytes));
  }

  /** Sets how much of an input one task reads. By default it follows from the inputs' size. */
  public Options withSplitBytes(long bytes) {
    checkSize("--split-size", bytes, 1, 1L << 40);
    return with(copy -> copy.splitBytes = OptionalLong.of(bytes));
  }

  /**
   * Limits the scratch disk of all executors together. A job that would need more reads its inputs
   * in several passes. By default it is the free space in local mode, and there is no limit on a
   * cluster.
   */
  public Options withMaxScratchBytes(long bytes) {
    checkSize("--max-scratch", bytes, 1, 1L << 60);
    return with(copy -> copy.maxScratchBytes = OptionalLong.of(bytes));
  }

  /** Makes a longer key a bad record. The default is 1 MiB. */
  public Options withMaxKeyBytes(long bytes) {
    checkSize("--max-key-size", bytes, 1, MAX_RECORD_LIMIT_BYTES);
    return with(copy -> copy.maxKeyBytes = (int) bytes);
  }

  /** Makes a longer record of a table a bad record. The default is 16 MiB. */
  public Options withMaxRecordBytes(long bytes) {
    checkSize("--max-record-size", bytes, 1, MAX_RECORD_LIMIT_BYTES);
    return with(copy -> copy.maxRecordBytes = (int) bytes);
  }

  /** Reads every key as a signed 64-bit decimal. By default text stays text. */
  public Options withIntegers() {
    return with(copy -> copy.integers = true);
  }

  /** Sets whether an exact intersect or subtract uses a prefilter. The default is AUTO. */
  public Options withPrefilter(PrefilterMode mode) {
    return with(copy -> copy.prefilter = mode);
  }

  /**
   * Makes intersect and subtract answer from Bloom filters with these options. By default they are
   * exact.
   */
  public Options withApproximation(FilterOptions filters) {
    return with(copy -> copy.approximation = filters);
  }

  /** Sets what must hold for a result to be published. By default there are no guards. */
  public Options withGuards(Guards conditions) {
    return with(copy -> copy.guards = conditions);
  }

  /**
   * Writes the report as JSON to a file, when the job starts and again when it ends. By default it
   * is only returned, and put in an output folder.
   */
  public Options withReportFile(String location) {
    return with(copy -> copy.reportLocation = location);
  }

  /**
   * Records in the output a digest of {@code text} and of the path, size and time of each input
   * file. The text must change with anything else that decides the result, such as a key column.
   */
  public Options withSignature(String text) {
    return with(copy -> copy.signature = text);
  }

  /**
   * Does nothing, and reports {@code SKIPPED}, if every path to be written holds a complete output
   * of the same {@linkplain #withSignature signature} and input files. By default a job always
   * runs.
   */
  public Options withSkipExisting() {
    return with(copy -> copy.skipsExisting = true);
  }

  /** What, beside the input files, decides the result, if that was set. */
  public Optional<String> signature() {
    return Optional.ofNullable(signature);
  }

  /** Whether a job whose output already exists is skipped. */
  public boolean skipsExisting() {
    return skipsExisting;
  }

  /** The number of buckets, if it was set. */
  public OptionalInt buckets() {
    return buckets;
  }

  /** The memory for one bucket, if it was set. */
  public OptionalLong bucketMemoryBytes() {
    return bucketMemoryBytes;
  }

  /** The size of a split, if it was set. */
  public OptionalLong splitBytes() {
    return splitBytes;
  }

  /** The limit on scratch disk, if it was set. */
  public OptionalLong maxScratchBytes() {
    return maxScratchBytes;
  }

  /** The longest key allowed. */
  public int maxKeyBytes() {
    return maxKeyBytes;
  }

  /** The longest record allowed. */
  public int maxRecordBytes() {
    return maxRecordBytes;
  }

  /** Whether keys in text are read as integers. */
  public boolean integers() {
    return integers;
  }

  /** Whether an exact intersect or subtract uses a prefilter. */
  public PrefilterMode prefilter() {
    return prefilter;
  }

  /** The filters of an approximate answer, if one is asked for. */
  public Optional<FilterOptions> approximation() {
    return Optional.ofNullable(approximation);
  }

  /** What must hold for a result to be published. */
  public Guards guards() {
    return guards;
  }

  /** Where the report is written, if anywhere. */
  public Optional<String> reportFile() {
    return Optional.ofNullable(reportLocation);
  }

  private static void checkSize(String option, long bytes, long least, long most) {
    if (bytes < least || bytes > most) {
      throw new UsageException(
          "%s must be from %s to %s, not %s."
              .formatted(option, Sizes.format(least), Sizes.format(most), Sizes.format(bytes)));
    }
  }

  private Options with(Consumer<Options> change) {
    try {
      Options copy = (Options) super.clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
