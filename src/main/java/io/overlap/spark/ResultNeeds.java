package io.overlap.spark;

import io.overlap.model.Output;

/**
 * What a job's result takes of scratch disk, which is known before the job is planned.
 *
 * @param isWritten whether it is written at all, and not only counted
 * @param waitingCopies how many copies of it wait on scratch disk before that
 */
public record ResultNeeds(boolean isWritten, int waitingCopies) {
  /** A result that its tasks write as they compute it. */
  public static final ResultNeeds FOLDER = new ResultNeeds(true, 0);

  /**
   * What writing to {@code output} needs. A sort takes two copies, since it persists the result and
   * shuffles it. One file, a stream or a table takes one, since it is written only once all is
   * computed.
   */
  public static ResultNeeds of(Output output) {
    if (output.onlyCounts()) {
      return new ResultNeeds(false, 0);
    }
    boolean waits = output.stream().isPresent() || output.isOneFile() || output.table().isPresent();
    return new ResultNeeds(true, (output.isSorted() ? 2 : 0) + (waits ? 1 : 0));
  }

  /** For a result that is divided between two outputs, either of which may get all of it. */
  public ResultNeeds and(ResultNeeds other) {
    return new ResultNeeds(
        isWritten || other.isWritten, Math.max(waitingCopies, other.waitingCopies));
  }
}
