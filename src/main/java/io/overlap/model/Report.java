package io.overlap.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job did. Its JSON form has the same names, and leaves out what is null. Programs read
 * reports and do not construct them: later releases add components.
 *
 * @param status the job's state
 * @param operation the command, such as {@code intersect}
 * @param method {@code buckets}, {@code bitmap} or {@code bloom}, once it is chosen
 * @param exact whether the result is exact, once the method is chosen
 * @param inputs each input's figures, in order
 * @param result the result's figures, once it is known
 * @param shuffleBytes the bytes of keys and rows that were routed to buckets, before compression
 * @param seconds the time since the job began
 * @param warnings what may make the result differ from what was meant
 * @param notes what else is worth knowing about the result
 * @param error why the job failed, or which guard tripped
 * @param fingerprint a digest of the options and input files, by which a rerun recognizes the
 *     output
 * @param sets each input of a comparison as a set
 * @param regions the regions of a comparison that hold a key, the largest first
 * @param pairs how every two inputs of a comparison relate
 * @param buckets how buckets were reduced, if any were
 * @param prefilter whether an exact intersect or subtract used a prefilter, and why
 * @param bloom the Bloom filters that gave the answer, or the one that was saved
 * @param diff how the tables of a {@code diff} differ
 * @param stages the stages that wrote a shuffle, if any did
 */
public record Report(
    Status status,
    String operation,
    @Nullable String method,
    @Nullable Boolean exact,
    List<InputFigures> inputs,
    @Nullable ResultFigures result,
    long shuffleBytes,
    double seconds,
    List<String> warnings,
    List<String> notes,
    @Nullable String error,
    @Nullable String fingerprint,
    @Nullable List<Comparison.SetFigures> sets,
    @Nullable List<Comparison.Region> regions,
    @Nullable List<Comparison.Pair> pairs,
    @Nullable BucketFigures buckets,
    @Nullable PrefilterFigures prefilter,
    @Nullable BloomFigures bloom,
    @Nullable DiffFigures diff,
    @Nullable List<StageFigures> stages) {

  /** The number of keys or rows in the result of a job that finished. */
  public long count() {
    if (result == null) {
      throw new IllegalStateException("A report of status " + status + " has no result.");
    }
    return result.count();
  }

  /** The sets, regions and pairs of a {@code compare} that finished. */
  public Comparison comparison() {
    if (sets == null || regions == null || pairs == null) {
      throw new IllegalStateException("This report of " + operation + " holds no comparison.");
    }
    return new Comparison(sets, regions, pairs);
  }

  /** A job's state. */
  public enum Status {
    /** It has started, and is still running or was killed. */
    RUNNING,
    /** It is complete. */
    OK,
    /** An earlier run had done its work, and the figures are that run's. */
    SKIPPED,
    /** It failed, and published nothing. A {@code forget} may have changed some batches. */
    FAILED,
    /** A guard tripped, and it published nothing but the page of a {@code diff}. */
    GUARD
  }

  /**
   * What was read of one input.
   *
   * @param name the input as it was given, less any credentials
   * @param files the number of its files
   * @param bytes their size on disk
   * @param rows every record, missing and bad ones included
   * @param missingKeys records with an empty or null key
   * @param badRecords records that were skipped as unreadable
   * @param droppedLines lines of CSV or JSON Lines that are no record, and are not among the rows:
   *     blank lines, titles and repeats of the header
   */
  public record InputFigures(
      String name,
      long files,
      long bytes,
      long rows,
      long missingKeys,
      long badRecords,
      long droppedLines) {}

  /**
   * The size of a result.
   *
   * @param count its keys, or its rows
   * @param unit what is counted: {@code key}, {@code row} or, of a filter that was saved, {@code
   *     estimated key}
   * @param rest the number of the first input's other rows, if they were written too
   */
  public record ResultFigures(long count, String unit, @Nullable Long rest) {}

  /**
   * A stage that wrote a shuffle.
   *
   * @param name what it did, in words that may change
   * @param tasks its map tasks, on average over its passes
   * @param partitions the most reduce partitions that a pass had
   * @param passes how often it ran
   * @param shuffleBytes what all its passes shuffled, before compression
   */
  public record StageFigures(
      String name, int tasks, int partitions, int passes, long shuffleBytes) {}

  /**
   * How buckets were reduced.
   *
   * @param count the number of buckets
   * @param memoryBytes the budget for reducing one
   * @param split how many outgrew it and were split on disk
   * @param maxDepth the most times that a key was split again; 0 if none was
   * @param peakTaskMemoryBytes the most memory that reducing any one took
   */
  public record BucketFigures(
      int count, long memoryBytes, int split, int maxDepth, long peakTaskMemoryBytes) {}
}
