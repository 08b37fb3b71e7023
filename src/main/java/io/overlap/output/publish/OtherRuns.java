package io.overlap.output.publish;

import io.overlap.model.OverlapException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.Path;

/** Aborts and rolls back the other runs that write to the same target, whether live or dead. */
final class OtherRuns {
  private static final int POLLS_PER_TIMEOUT = 30;

  private OtherRuns() {}

  /**
   * Rolls back any swap that stopped half-way, restoring the target, and removes an earlier output
   * that a finished swap has left behind.
   */
  static void undoSwaps(Target target) throws IOException {
    for (WorkFolder other : WorkFolder.all(target)) {
      if (other.isSwapping()
          ? target.renamesAtomically() || isStalled(target, other)
          : other.hasFinishedSwap()) {
        stop(other);
      }
    }
  }

  /**
   * Stops every run but {@code own}, and removes what it staged. Each run makes its folder before
   * it looks for others, so of any two at least one finds the other.
   */
  static void stopAll(Target target, WorkFolder own) throws IOException {
    for (boolean listsAgain = true; listsAgain; ) {
      listsAgain = false;
      for (WorkFolder other : WorkFolder.all(target)) {
        if (!other.path().getName().equals(own.path().getName()) && own.isClaimed()) {
          yieldIfCopying(target, other);
          // A third run may take over the folder meanwhile, which gives it a new name.
          listsAgain |= other.isClaimed() || !other.exists();
          stop(other);
        }
      }
    }
  }

  /**
   * Stops any run that is swapping {@code target}, or throws if that cannot be done. The caller has
   * begun a swap elsewhere, and the two must not run at once.
   */
  static void excludeSwaps(Target target) throws IOException {
    for (WorkFolder other : WorkFolder.all(target)) {
      yieldIfCopying(target, other);
      if (target.renamesAtomically() && other.isSwapping()) {
        stop(other);
      }
    }
  }

  // Where renames are copies, a live run cannot be stopped in its swap. Each run writes its token
  // before it looks for others, so of two that swap at once at least one gives way here.
  private static void yieldIfCopying(Target target, WorkFolder other) throws IOException {
    if (!target.renamesAtomically() && other.isSwapping()) {
      throw new OverlapException(
          "Another run is replacing %s at this moment, so this one has published nothing. Run it again."
              .formatted(target.name()));
    }
  }

  private static void stop(WorkFolder other) throws IOException {
    Optional<WorkFolder> taken = other.takeOver();
    if (taken.isPresent()) {
      taken.get().abandon();
    }
  }

  // Where renames are copies, no run can be stopped in the middle of one. So a swap counts as
  // stalled only once its file counts stop changing.
  private static boolean isStalled(Target target, WorkFolder other) throws IOException {
    long timeoutMillis = target.patienceMillis();
    List<Long> seen = List.of();
    for (int unchangedPolls = 0; other.isSwapping(); pause(timeoutMillis / POLLS_PER_TIMEOUT)) {
      List<Long> now = List.of(entries(target, target.path()), entries(target, other.path()));
      unchangedPolls = now.equals(seen) ? unchangedPolls + 1 : 0;
      seen = now;
      if (unchangedPolls == POLLS_PER_TIMEOUT) {
        return true;
      }
    }
    return false;
  }

  private static long entries(Target target, Path path) throws IOException {
    try {
      ContentSummary summary = target.fileSystem().getContentSummary(path);
      return summary.getFileCount() + summary.getDirectoryCount();
    } catch (FileNotFoundException absent) {
      return 0;
    }
  }

  private static void pause(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while waiting for another run.");
    }
  }
}
