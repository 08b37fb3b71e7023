package io.overlap.output;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.Path;

/** What a run does about the other runs for its target, which may be alive or dead. */
final class Rivals {
  private static final String PATIENCE = "overlap.publish.patience";
  private static final long DEFAULT_PATIENCE_MILLIS = 60_000;
  private static final int LOOKS_PER_PATIENCE = 30;

  private Rivals() {}

  /** Puts the target back as it was before any swap that has stopped half-way. */
  static void undoSwaps(Target target) throws IOException {
    for (WorkFolder rival : WorkFolder.all(target)) {
      if (rival.isSwapping() && (target.renamesAtomically() || standsStill(target, rival))) {
        stop(rival);
      }
    }
  }

  /**
   * Stops every run but {@code own}, and removes what it staged. Each run makes its folder before
   * it looks for others, so of any two at least one finds the other.
   */
  static void stopAll(Target target, WorkFolder own) throws IOException {
    for (boolean looksAgain = true; looksAgain; ) {
      looksAgain = false;
      for (WorkFolder rival : WorkFolder.all(target)) {
        if (!rival.path().getName().equals(own.path().getName()) && own.isClaimed()) {
          // A third run may take a folder from under this one, and it then has a new name.
          looksAgain |= rival.isClaimed() || !rival.exists();
          stop(rival);
        }
      }
    }
  }

  private static void stop(WorkFolder rival) throws IOException {
    Optional<WorkFolder> taken = rival.takeOver();
    if (taken.isPresent()) {
      taken.get().abandon();
    }
  }

  // Where renames are copies, no run can be stopped in the middle of one. So a swap is left alone
  // for as long as files move.
  private static boolean standsStill(Target target, WorkFolder rival) throws IOException {
    long patienceMillis =
        target
            .fileSystem()
            .getConf()
            .getTimeDuration(PATIENCE, DEFAULT_PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    List<Long> seen = List.of();
    for (int looksAlike = 0; rival.isSwapping(); pause(patienceMillis / LOOKS_PER_PATIENCE)) {
      List<Long> now = List.of(entries(target, target.path()), entries(target, rival.path()));
      looksAlike = now.equals(seen) ? looksAlike + 1 : 0;
      seen = now;
      if (looksAlike == LOOKS_PER_PATIENCE) {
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
