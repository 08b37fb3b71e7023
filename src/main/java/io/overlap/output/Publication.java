package io.overlap.output;

import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * One output on its way to its place. It is written in a hidden folder beside that place and then
 * swapped in, so an earlier output stays whole until its replacement is complete. Closing discards
 * whatever was not published.
 */
public final class Publication implements AutoCloseable {
  private static final String SUCCESS = "_SUCCESS";
  private static final Pattern JOB_FILE =
      Pattern.compile(
          "\\.?(part-([mr]-)?\\d+([-._].*)?|_SUCCESS|_report\\.json|_filter|_manifest\\.json|_(common_)?metadata)(\\.crc)?");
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

  private final FileSystem fileSystem;
  private final Path target;
  private final Shape shape;
  private final Existing existing;
  private final Path workFolder;
  private final Runnable discardAtShutdown = this::discard;
  private boolean holdsOnlyCopy;

  /** Refuses at once a place that could not be published to. */
  public Publication(Storage storage, Path target, Shape shape, Existing existing)
      throws IOException {
    this.target = Places.real(target);
    this.shape = shape;
    this.existing = existing;
    fileSystem = storage.fileSystem(target);
    checkReplaceable();
    workFolder = new Path(this.target.getParent(), ".overlap-" + UUID.randomUUID());
    try {
      if (!fileSystem.mkdirs(workFolder)) {
        throw new IOException("its folder cannot be made or written to");
      }
    } catch (IOException failure) {
      throw new UsageException("Cannot write " + name() + ": " + failure.getMessage(), failure);
    }
    ShutdownHookManager.get().addShutdownHook(discardAtShutdown, SHUTDOWN_PRIORITY);
  }

  public FileSystem fileSystem() {
    return fileSystem;
  }

  /** Where to write the new file or folder. Nothing is there yet. */
  public Path staged() {
    return new Path(workFolder, "new");
  }

  /** Another new path on the same file system, which is never published. */
  public Path scratch(String name) {
    return new Path(workFolder, "scratch-" + name);
  }

  /** Makes the single {@code part-*} file in a scratch folder the staged file. */
  public void stageOnlyPartOf(Path folder) throws IOException {
    FileStatus[] parts = fileSystem.listStatus(folder, path -> path.getName().startsWith("part-"));
    if (parts.length != 1) {
      throw new IllegalStateException(parts.length + " parts were written for " + name());
    }
    move(parts[0].getPath(), staged());
  }

  /** Swaps what was staged into place. A folder then gets {@code _SUCCESS}. */
  public synchronized void publish() throws IOException {
    checkReplaceable();
    boolean isFolder = fileSystem.getFileStatus(staged()).isDirectory();
    if (!fileSystem.exists(target)
        || (Storage.isLocal(target) && !isFolder && fileSystem.getFileStatus(target).isFile())) {
      move(staged(), target);
    } else {
      swap();
    }
    if (isFolder) {
      markComplete();
    }
  }

  @Override
  public void close() {
    discard();
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(discardAtShutdown);
    }
  }

  private void swap() throws IOException {
    Path earlier = new Path(workFolder, "old");
    boolean wasComplete =
        fileSystem.getFileStatus(target).isDirectory()
            && fileSystem.delete(new Path(target, SUCCESS), false);
    try {
      move(target, earlier);
      holdsOnlyCopy = true;
      move(staged(), target);
      holdsOnlyCopy = false;
    } catch (IOException failure) {
      restore(earlier, wasComplete, failure);
      throw failure;
    }
  }

  private void restore(Path earlier, boolean wasComplete, IOException cause) throws IOException {
    if (holdsOnlyCopy && (fileSystem.exists(target) || !fileSystem.rename(earlier, target))) {
      throw new OverlapException(
          "Could not replace %s (%s). The earlier output is now at %s."
              .formatted(name(), cause.getMessage(), Storage.display(earlier)),
          cause);
    }
    holdsOnlyCopy = false;
    if (wasComplete) {
      markComplete();
    }
  }

  private void markComplete() throws IOException {
    fileSystem.create(new Path(target, SUCCESS), true).close();
  }

  // Hadoop's local rename would fall back to copying, and into a folder that is already there.
  private void move(Path from, Path to) throws IOException {
    if (Storage.isLocal(to)) {
      Files.move(
          Storage.localFile(from).toPath(),
          Storage.localFile(to).toPath(),
          StandardCopyOption.ATOMIC_MOVE);
      // A checksum that Hadoop left for an earlier file would make its readers reject this one.
      fileSystem.delete(Storage.child(to.getParent(), "." + to.getName() + ".crc"), false);
    } else if (!fileSystem.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to);
    }
  }

  /** Throws if what is now at the place may not be replaced. */
  public void checkReplaceable() throws IOException {
    if (!fileSystem.exists(target)) {
      return;
    }
    if (existing == Existing.REFUSE) {
      throw new UsageException(name() + " already exists. Replace it with --overwrite.");
    }
    if (fileSystem.getFileStatus(target).isDirectory()) {
      if (shape == Shape.FILE) {
        throw new UsageException(
            name()
                + " is a folder, and a file was to be written. Remove it, or choose another name.");
      }
      checkHoldsOnlyJobFiles(target);
    } else if (shape == Shape.FOLDER
        || (Storage.isLocal(target) && !Storage.localFile(target).isFile())) {
      throw new UsageException(
          name()
              + " is not a job's output, so it is left alone. Remove it, or choose another name.");
    }
  }

  private void checkHoldsOnlyJobFiles(Path folder) throws IOException {
    for (FileStatus entry : fileSystem.listStatus(folder)) {
      String entryName = entry.getPath().getName();
      if (entry.isDirectory() && entryName.contains("=")) {
        checkHoldsOnlyJobFiles(entry.getPath());
      } else if (entry.isDirectory() || !JOB_FILE.matcher(entryName).matches()) {
        throw new UsageException(
            "%s holds %s, which is not a job's output, so --overwrite leaves it alone. Choose another folder."
                .formatted(name(), entryName));
      }
    }
  }

  private synchronized void discard() {
    try {
      if (!holdsOnlyCopy) {
        fileSystem.delete(workFolder, true);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private String name() {
    return Storage.display(target);
  }
}
