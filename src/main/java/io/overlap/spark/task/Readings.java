package io.overlap.spark.task;

import io.overlap.model.OverlapException;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A checksum of each partition of an input, which must be the same whenever that partition is read.
 * The driver checks that by {@link #pin} once the result is computed. A lost partition can also be
 * read again after that, and its task then makes the comparison.
 */
public final class Readings implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String input;
  private final PartitionAccumulator<Long> checksums;
  private transient Supplier<OverlapException> failure;
  // Each partition's expected checksum, or 0 if unknown. Spark serializes a stage each time it
  // submits it, so later tasks see the current array.
  private volatile long[] pinned = new long[0];

  /** An input gave other rows, or another order, when it was read again. */
  public static final class Differ extends OverlapException {
    private static final long serialVersionUID = 1L;

    public Differ(String input) {
      super(
          input
              + " gave other rows, or another order, when it was read again. Run again once"
              + " nothing is writing to it, or save it to files first.");
    }
  }

  public Readings(String input, PartitionAccumulator<Long> checksums) {
    this.input = input;
    this.checksums = checksums;
    failure = () -> new Differ(input);
  }

  /** Makes {@link #pin} throw {@code other}, and not {@link Differ}, on which a job starts over. */
  public Readings failingWith(Supplier<OverlapException> other) {
    failure = other;
    return this;
  }

  /** Called by a task that has read {@code partition} to its end. */
  public void record(int partition, long checksum) {
    long expected = partition < pinned.length ? pinned[partition] : 0;
    if (expected != 0 && expected != neverZero(checksum)) {
      throw new Differ(input);
    }
    checksums.record(partition, checksum);
  }

  public boolean hasChanged() {
    return checksums.hasChanged();
  }

  /** Throws if two readings of a partition differed, and otherwise {@linkplain #pinLatest pins}. */
  public void pin() {
    if (hasChanged()) {
      throw failure.get();
    }
    pinLatest();
  }

  /** From now on a task fails if it reads other rows than its partition last gave. */
  public void pinLatest() {
    Map<Integer, Long> known = checksums.byPartition();
    long[] all = new long[known.keySet().stream().mapToInt(index -> index + 1).max().orElse(0)];
    known.forEach((partition, checksum) -> all[partition] = neverZero(checksum));
    pinned = all;
  }

  private static long neverZero(long checksum) {
    return checksum | Long.MIN_VALUE;
  }
}
