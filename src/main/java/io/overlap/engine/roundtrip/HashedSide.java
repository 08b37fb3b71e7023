package io.overlap.engine.roundtrip;

import io.overlap.engine.Result;
import io.overlap.engine.Side;
import io.overlap.spark.Run;
import java.util.List;

/**
 * A side whose keys' hashes are shuffled to their ranges.
 *
 * @param rows about how many keys it has, repeats included
 */
public record HashedSide(Side side, long rows) {
  /**
   * Counts the rows now if the side cannot be read twice, or if the user has limited scratch disk
   * and the side's size is only a guess. Otherwise it takes {@code estimatedRows}.
   */
  public static HashedSide of(Run run, Side side, long estimatedRows) {
    return counted(run, side, side, estimatedRows);
  }

  /** For a side that gets answers, which is persisted unless its keys keep their order. */
  public static HashedSide inOrder(Run run, Side side, long estimatedRows) {
    return counted(run, side, side.isInOrder() ? side : side.persisted(run), estimatedRows);
  }

  static long rowsOf(List<HashedSide> sides) {
    return sides.stream().mapToLong(HashedSide::rows).sum();
  }

  private static HashedSide counted(Run run, Side given, Side read, long estimatedRows) {
    boolean counts =
        !given.isRepeatable()
            || (run.scratch().isLimitGiven()
                && given.rereading() != Side.Rereading.CHEAP
                && given.slices().isEmpty());
    return new HashedSide(
        read,
        counts ? run.step("Counting the rows", () -> Result.sizeOf(read.keys())) : estimatedRows);
  }
}
