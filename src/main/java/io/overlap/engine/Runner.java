package io.overlap.engine;

import io.overlap.kernel.keys.Block;
import io.overlap.spark.Run;
import io.overlap.spark.ScratchDisk;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;

/**
 * Runs {@link Stage}s in their {@link Layout}. It divides a shuffle that scratch disk cannot hold
 * into passes, frees each pass's files, and refuses a stage that cannot fit.
 */
public record Runner(Run run, Tuning tuning) {
  // Half of the tenth of scratch disk that a plan leaves free.
  private static final double TOLERATED_SHARE_OF_ROOM = 0.05;

  /** For stages that have no buckets. */
  public static Runner of(Run run) {
    return new Runner(run, Tuning.AUTOMATIC);
  }

  /** The layout that {@code stage} has if its estimates hold. */
  public Layout layout(Stage stage) {
    return Layout.of(stage, run.capacity(), tuning, run.scratch().roomBytes());
  }

  /** All of {@code stage} in one pass, whether or not its estimate fits scratch disk. */
  public Pass once(Stage stage) {
    return new Pass(run, stage, atOnce(stage), null, 0, 0);
  }

  /** A pass that stands for all passes of {@code stage}, to get the tasks that they share. */
  public Pass across(Stage stage) {
    return new Pass(run, stage, layout(stage), null, 0, 0);
  }

  /** Whether shuffling all of {@code sides} at once could pass the limit on scratch disk. */
  public boolean mayNeedPasses(List<Side> sides) {
    ScratchDisk scratch = run.scratch();
    if (scratch.isLimitGiven()) {
      // Counts and row indexes can make short keys several times larger. The size of a side that is
      // not plain text is a guess.
      return 4 * Side.bytesOf(sides) > scratch.roomBytes()
          || sides.stream()
              .anyMatch(
                  side -> side.rereading() != Side.Rereading.CHEAP && side.slices().isEmpty());
    }
    // The copy of a side that cannot be read twice is as large as its shuffle.
    long copyBytes = Side.bytesOf(sides.stream().filter(side -> !side.isRepeatable()).toList());
    return Side.bytesOf(sides) > scratch.shuffleRoomBytes() && copyBytes < scratch.roomBytes() / 2;
  }

  /** The stage that learns the {@link Slices} of {@code sides} by reading them. */
  public static Stage measuring(List<Side> sides) {
    return Stage.of("Measure the shuffle, to divide it into passes", Stage.Read.of(sides));
  }

  /**
   * Whether an estimate that is off by {@code errorBytes} is still good enough to keep within the
   * limit on scratch disk.
   */
  public boolean tolerates(double errorBytes) {
    return errorBytes <= TOLERATED_SHARE_OF_ROOM * run.scratch().roomBytes();
  }

  /**
   * The passes of {@code stage}, which shuffles {@code sides} with up to {@code extraBytes} beside
   * each key. It goes by an earlier stage's estimate if that is close enough, and else reads the
   * sides now, to measure what {@code packBySlice} makes of them.
   */
  public Passes passes(
      Stage stage, List<Side> sides, int extraBytes, Supplier<JavaRDD<Block>> packBySlice) {
    return Slices.estimated(sides, extraBytes)
        .filter(slices -> tolerates(slices.errorBytes(run.scratch().roomBytes())))
        .map(slices -> passes(stage, slices))
        .filter(Passes::isFineEnough)
        .orElseGet(() -> passes(stage, Slices.measure(run, packBySlice.get(), Slices.COUNT)));
  }

  public Passes passes(Stage stage, Slices slices) {
    return new Passes(this, stage.shuffling(slices.totalBytes()), slices);
  }

  Layout atOnce(Stage stage) {
    long neededBytes =
        (stage.shuffle() == null ? 0 : stage.shuffle().bytes())
            + stage.replyBytes()
            + stage.keptBytes();
    return Layout.of(
        stage, run.capacity(), tuning, Math.max(neededBytes, run.scratch().roomBytes()));
  }
}
