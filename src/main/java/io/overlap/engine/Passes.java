package io.overlap.engine;

import io.overlap.kernel.keys.Block;
import io.overlap.model.internal.Sizes;
import io.overlap.spark.ScratchDisk;
import io.overlap.spark.shuffle.Partitions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;

/**
 * The {@link Runner}'s loop over one stage. Each pass takes as many consecutive {@link Slices} as
 * there is room for at its start.
 */
public final class Passes {
  // A pass's result is written while its shuffle is still there, and can be a little larger.
  private static final double SHARE_BESIDE_A_RESULT = 0.45;

  private final Runner runner;
  private final ScratchDisk scratch;
  private final Stage stage;
  private final Slices slices;
  private final int sliceCount;

  /** The work of one pass, which is done when it returns. */
  @FunctionalInterface
  public interface Work<T> {
    T run(Pass pass) throws IOException;
  }

  Passes(Runner runner, Stage stage, Slices slices) {
    this.runner = runner;
    this.stage = stage;
    this.slices = slices;
    scratch = runner.run().scratch();
    sliceCount = slices.bytes().length;
  }

  /**
   * Whether the keys fit in one pass, or the largest slice is small enough to leave room for a
   * pass's result.
   */
  public boolean isFineEnough() {
    return single(1).isPresent() || slices.largestFrom(0) < scratch.roomBytes() / 4;
  }

  /** The one pass over everything, if that fits with so many copies of a result as large. */
  public Optional<Pass> single(int resultCopies) {
    return slices.totalBytes() * (1 + resultCopies) <= scratch.roomBytes()
        ? Optional.of(runner.once(stage))
        : Optional.empty();
  }

  /** Whether one pass will do, for a result that goes elsewhere. */
  public boolean fitsAtOnce() {
    return slices.totalBytes() <= scratch.shuffleRoomBytes();
  }

  /** The blocks that {@code work} gives for all passes, which are few and will be copied. */
  public JavaRDD<Block> blocks(int resultCopies, Function<Pass, JavaRDD<Block>> work) {
    return single(resultCopies).map(work).orElseGet(() -> persistEach(resultCopies, work));
  }

  /** Does {@code work} for each pass, whose result goes elsewhere, and sums what it returns. */
  public long each(Work<Long> work) {
    double share = (double) scratch.shuffleRoomBytes() / Math.max(1, scratch.roomBytes());
    return each("The shuffle", share, 0, 0, work).stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Does {@code work} for each pass of a stage whose reply, or what it persists, piles up on
   * scratch disk. {@code label} names the work in the note on its passes.
   */
  public <T> List<T> keepEach(String label, Work<T> work) {
    int replies = stage.reply() == null ? 0 : 1;
    return each(label, 1, stage.replyBytes() + stage.keptBytes(), replies, work);
  }

  /**
   * The blocks that {@code work} gives for each pass, persisted. Refuses the job as soon as it
   * shows that they will not fit, with so many more copies of them.
   */
  public JavaRDD<Block> persistEach(int resultCopies, Function<Pass, JavaRDD<Block>> work) {
    long roomBytes = scratch.roomBytes();
    long[] keptBytes = {0};
    Work<JavaRDD<Block>> persist =
        pass -> {
          JavaRDD<Block> result = work.apply(pass);
          JavaRDD<Block> kept = scratch.persist(result);
          // Under a given limit, nothing is written before its size is known.
          boolean isMeasuredFirst = scratch.isLimitGiven();
          long bytes =
              (isMeasuredFirst ? result : kept).map(Block::streamBytes).fold(0L, Long::sum);
          keptBytes[0] += bytes;
          double share = (double) slices.bytesOf(0, pass.toExclusive()) / slices.totalBytes();
          long neededBytes = (long) (keptBytes[0] / share * (1.1 + resultCopies));
          if (neededBytes > roomBytes) {
            throw scratch.refusal(
                neededBytes - (roomBytes - scratch.roomBytes()), scratch.adviceOnResult());
          }
          if (isMeasuredFirst) {
            scratch.checkRoomFor(bytes);
            kept.foreachPartition(persisted -> {});
          }
          return kept;
        };
    return Partitions.concat(each("The shuffle", SHARE_BESIDE_A_RESULT, 0, 0, persist));
  }

  private <T> List<T> each(
      String label, double shareOfRoom, long keptBytes, int keptShuffles, Work<T> work) {
    List<T> results = new ArrayList<>();

    for (int from = 0; from < sliceCount; ) {
      long leftBytes = slices.bytesOf(from, sliceCount);
      long toKeepBytes = (long) ((double) keptBytes * leftBytes / Math.max(1, slices.totalBytes()));
      long roomBytes = (long) (scratch.roomBytes() * shareOfRoom) - toKeepBytes;
      long leastBytes = Math.max(slices.largestFrom(from), leftBytes / ScratchDisk.MAX_PASSES);
      if (leastBytes > roomBytes) {
        throw scratch.refusal(toKeepBytes + (long) (leastBytes / Math.max(0.25, shareOfRoom)), "");
      }
      int left = (int) (Math.max(0, leftBytes - 1) / Math.max(1, roomBytes) + 1);
      Pass pass = passFrom(from, (leftBytes + left - 1) / left, roomBytes);
      int index = results.size();
      results.add(scratch.pass(index, index + left, keptShuffles, () -> work.run(pass)));
      from = pass.toExclusive();
    }
    if (results.size() > 1) {
      runner
          .run()
          .note(
              "%s took %d passes, to keep scratch disk under %s."
                  .formatted(label, results.size(), Sizes.format(scratch.limitBytes())));
    }
    return results;
  }

  private Pass passFrom(int from, long wantedBytes, long roomBytes) {
    long[] sizes = slices.bytes();
    int to = from;
    long bytes = 0;
    while (to < sliceCount
        && (bytes < wantedBytes || sizes[to] == 0)
        && bytes + sizes[to] <= roomBytes) {
      bytes += sizes[to++];
    }
    Stage part = stage.shuffling(bytes);
    return new Pass(
        runner.run(), part, runner.atOnce(part), to - from == sliceCount ? null : slices, from, to);
  }
}
