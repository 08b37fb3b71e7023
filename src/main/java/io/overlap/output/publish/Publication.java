package io.overlap.output.publish;

import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * Publishes one output to its target path. It is written in a hidden folder beside the target and
 * then swapped in, so an earlier output stays intact until its replacement is complete. Closing
 * discards whatever was not published. If several runs write to one target, the first to finish
 * aborts the others.
 */
public final class Publication implements AutoCloseable {
  // After Spark's hook (40) has stopped the tasks, and before Hadoop's (10) closes file systems.
  private static final int SHUTDOWN_PRIORITY = 20;

  /** What is published. */
  public enum Shape {
    FILE,
    FOLDER,
    /** Not known until it is staged; it may replace either. */
    FILE_OR_FOLDER
  }

  /** What to do about an earlier output. */
  public enum Existing {
    REFUSE,
    REPLACE
  }

  private final Target target;
  private final Shape shape;
  private final Existing existing;
  private final WorkFolder work;
  private final Runnable discardAtShutdown = this::discard;
  private final List<Path> noWiderThan = new ArrayList<>();
  private IORunnable precondition = () -> {};
  private boolean hasEnded;

  /** Fails at once if {@code place} cannot be published to. */
  public Publication(Run run, Path place, Shape shape, Existing existing) throws IOException {
    this(Target.of(run, place, name -> false), shape, existing);
  }

  /** For a small output, which the driver copies itself where a rename is a copy. */
  public Publication(Storage storage, Path place, Shape shape, Existing existing)
      throws IOException {
    this(Target.of(storage, place), shape, existing);
  }

  private Publication(Target target, Shape shape, Existing existing) throws IOException {
    this.target = target;
    this.shape = shape;
    this.existing = existing;
    work = WorkFolder.fresh(target);
    OtherRuns.undoSwaps(target);
    checkTarget();
    claim();
    try {
      keepAsPrivateAs(target.path());
    } catch (IOException failure) {
      // If another run has taken over the folder, the first write or the swap reports that.
      if (!isAbortedByOtherRun()) {
        close();
        throw failure;
      }
    }
  }

  /** Replaces a table's folder, which may also hold files whose name {@code isData}. */
  public static Publication ofTable(Run run, Path folder, Predicate<String> isData)
      throws IOException {
    return new Publication(Target.of(run, folder, isData), Shape.FOLDER, Existing.REPLACE);
  }

  /** Does {@link #recover} for what {@link #ofTable} published. */
  public static void recoverTable(Run run, Path folder, Predicate<String> isData)
      throws IOException {
    OtherRuns.undoSwaps(Target.of(run, folder, isData));
  }

  /** Restores the earlier output at {@code place}, if a run was killed while replacing it. */
  public static void recover(Storage storage, Path place) throws IOException {
    OtherRuns.undoSwaps(Target.of(storage, place));
  }

  /** Does {@link #recover} for each folder {@code column=VALUE} in {@code parent}. */
  public static void recoverPartitions(Storage storage, Path parent, String column)
      throws IOException {
    for (Path partition : partitionsInWork(storage, parent, column)) {
      recover(storage, partition);
    }
  }

  /**
   * For a run that has begun to swap the folder {@code column=VALUE} at {@code own}. Stops any run
   * that is swapping another such folder beside it, or throws if that cannot be done.
   */
  public static void excludeOtherPartitions(Storage storage, Path own, String column)
      throws IOException {
    for (Path partition : partitionsInWork(storage, own.getParent(), column)) {
      if (!partition.getName().equals(own.getName())) {
        OtherRuns.excludeSwaps(Target.of(storage, partition));
      }
    }
  }

  /**
   * The folders {@code column=VALUE} in {@code parent} that a run, live or dead, is working on. It
   * finds values of letters, digits, '.', '_' and '-' in names of up to 60 characters.
   */
  public static List<Path> partitionsInWork(Storage storage, Path parent, String column)
      throws IOException {
    return Target.of(storage, parent).children(parent).stream()
        .flatMap(child -> Target.partitionValueOf(child.getName(), column).stream())
        .map(value -> Storage.child(parent, column + "=" + value))
        .toList();
  }

  /**
   * Restricts the output, staged or published, to users who can read {@code other}. The output that
   * it replaces always restricts it in this way. Call this before writing.
   */
  public void keepAsPrivateAs(Path other) throws IOException {
    keepAsPrivateAs(List.of(other));
  }

  void keepAsPrivateAs(List<Path> others) throws IOException {
    noWiderThan.addAll(others);
    target.restrict(work.path(), noWiderThan);
  }

  WorkFolder work() {
    return work;
  }

  /**
   * Registers {@code check} to run just before the swap, when no other run can change the target.
   */
  public void require(IORunnable check) {
    precondition = check;
  }

  public FileSystem fileSystem() {
    return target.fileSystem();
  }

  /** Where to write the new file or folder. Nothing is there yet. */
  public Path staged() {
    return work.staged();
  }

  /** Another new path on the same file system, which is never published. */
  public Path scratch(String name) {
    return work.child("scratch-" + name);
  }

  /** Makes the single {@code part-*} file in a scratch folder the staged file. */
  public void stageOnlyPartOf(Path folder) throws IOException {
    FileStatus[] parts =
        fileSystem().listStatus(folder, path -> path.getName().startsWith("part-"));
    if (parts.length != 1) {
      throw new IllegalStateException(parts.length + " parts were written for " + target.name());
    }
    work.transfer(Map.of(parts[0], staged()));
  }

  /** Stages the files of a scratch folder that have a place, in or at {@link #staged}, by name. */
  public void stageFilesOf(Path folder, Map<String, Path> places) throws IOException {
    Map<FileStatus, Path> found = new TreeMap<>();
    for (FileStatus file : fileSystem().listStatus(folder)) {
      Path place = places.get(file.getPath().getName());
      if (place != null) {
        found.put(file, place);
      }
    }
    if (found.size() < places.size()) {
      throw new IOException("Files that were written are missing from " + folder);
    }
    work.transfer(found);
  }

  /** Throws if what is now at the target may not be replaced. */
  public void checkReplaceable() throws IOException {
    checkNotAborted();
    OtherRuns.undoSwaps(target);
    checkTarget();
  }

  /** Swaps what was staged into place. A folder then gets {@code _SUCCESS}. */
  public synchronized void publish() throws IOException {
    try {
      checkReplaceable();
      work.finishStaging(noWiderThan);
      work.beginSwap();
      OtherRuns.stopAll(target, work);
      checkNotAborted();
      checkTarget();
      precondition.run();
      work.swap();
      hasEnded = true;
    } catch (IOException failure) {
      checkNotAborted();
      throw failure;
    }
  }

  /** Whether another run has aborted this one, which explains any failure to write. */
  public synchronized boolean isAbortedByOtherRun() {
    try {
      return !hasEnded && !work.isClaimed();
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Throws if it {@link #isAbortedByOtherRun}. */
  public void checkNotAborted() {
    if (isAbortedByOtherRun()) {
      throw new OverlapException(
          ("Another run took over %s, or this run's folder %s was removed. This run has published"
                  + " nothing there. Let one run at a time write to it.")
              .formatted(target.name(), Storage.display(work.path())));
    }
  }

  @Override
  public void close() {
    try {
      discard();
    } finally {
      if (!ShutdownHookManager.get().isShutdownInProgress()) {
        ShutdownHookManager.get().removeShutdownHook(discardAtShutdown);
      }
    }
  }

  // Registers the hook first: that fails during shutdown, and then no folder is created.
  private synchronized void claim() {
    ShutdownHookManager.get().addShutdownHook(discardAtShutdown, SHUTDOWN_PRIORITY);
    try {
      work.claim();
    } catch (IOException failure) {
      ShutdownHookManager.get().removeShutdownHook(discardAtShutdown);
      throw new UsageException(
          "Cannot write " + target.name() + ": " + firstLine(failure), failure);
    }
  }

  private void checkTarget() throws IOException {
    if (!target.exists()) {
      return;
    }
    target.checkMovable();
    String name = target.name();
    if (existing == Existing.REFUSE) {
      throw new UsageException(name + " already exists. Replace it with --overwrite.");
    }
    if (target.isFolder()) {
      if (shape == Shape.FILE) {
        throw new UsageException(
            name
                + " is a folder, and a file was to be written. Remove it, or choose another name.");
      }
      target.checkHoldsOnlyJobFiles();
    } else if (shape == Shape.FOLDER
        || (Storage.isLocal(target.path()) && !Storage.localFile(target.path()).isFile())) {
      throw new UsageException(
          name + " is not a job's output, so it is left alone. Remove it, or choose another name.");
    }
  }

  private synchronized void discard() {
    hasEnded = true;
    try {
      work.abandon();
    } catch (IOException failure) {
      throw new OverlapException(
          "Could not clear up after writing %s (%s). The next run does, and puts back any earlier output from %s."
              .formatted(target.name(), firstLine(failure), Storage.display(work.earlier())),
          failure);
    }
  }

  static String firstLine(Exception failure) {
    return String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
  }
}
