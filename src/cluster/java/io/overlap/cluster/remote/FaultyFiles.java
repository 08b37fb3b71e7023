package io.overlap.cluster.remote;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.apache.spark.TaskContext;

/** The local disk as {@code faulty://}, where tasks meet each {@link Fault} that is armed. */
public final class FaultyFiles extends RawLocalFileSystem {
  /** The setting for the folder in which faults are armed, and under which shuffle files lie. */
  public static final String FOLDER = "faulty.folder";

  private static final int KILLED = 137;

  @Override
  public URI getUri() {
    return URI.create("faulty:///");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    if (TaskContext.get() != null && path.getName().equals("b.txt")) {
      beforeReading(pathToFile(path).toPath());
    }
    return new FSDataInputStream(super.open(path, bufferSize).getWrappedStream()) {
      @Override
      public void close() throws IOException {
        super.close();
        failFirstAttempt();
      }
    };
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    return new FSDataOutputStream(
        super.create(path, overwrite, bufferSize, replication, blockSize, progress), null) {
      @Override
      public void close() throws IOException {
        super.close();
        if (TaskContext.get() != null) {
          afterWriting();
        }
      }
    };
  }

  // The local status finds its permissions through a file: URI.
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(), local.isDirectory(), 1, 0, local.getModificationTime(), local.getPath());
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}

  private void beforeReading(java.nio.file.Path file) throws IOException {
    dieOrStall(Fault.DEATH_WHILE_READING, Fault.STALL_WHILE_READING);
    if (isFor(Fault.VANISHING_INPUT, file)) {
      Files.delete(file);
    }
    if (isFor(Fault.CHANGING_INPUT, file)) {
      Files.writeString(file, "late\n", StandardOpenOption.APPEND);
    }
  }

  private boolean isFor(Fault fault, java.nio.file.Path file) throws IOException {
    return file.getParent().endsWith(fault.name()) && fault.disarm(folder());
  }

  private void afterWriting() throws IOException {
    dieOrStall(Fault.DEATH_WHILE_WRITING, Fault.STALL_WHILE_WRITING);
    failFirstAttempt();
    // Disarmed last, so that no task finishes while the files are still there.
    if (Fault.LOST_SHUFFLE.isArmed(folder())) {
      deleteShuffleFiles(folder().toFile());
      Fault.LOST_SHUFFLE.disarm(folder());
    }
  }

  private void dieOrStall(Fault death, Fault stall) throws IOException {
    if (death.disarm(folder())) {
      Runtime.getRuntime().halt(KILLED);
    }
    if (TaskContext.get().attemptNumber() == 0 && stall.disarm(folder())) {
      while (!TaskContext.get().isInterrupted()) {
        LockSupport.parkNanos(10_000_000);
      }
      throw new IOException("Killed while stalled");
    }
  }

  private void failFirstAttempt() throws IOException {
    TaskContext task = TaskContext.get();
    if (task != null
        && task.attemptNumber() == 0
        && Fault.FAILING_FIRST_ATTEMPTS.isArmed(folder())) {
      throw new IOException("A first attempt fails");
    }
  }

  private static void deleteShuffleFiles(File file) {
    File[] children = file.listFiles();
    for (File child : children == null ? new File[0] : children) {
      deleteShuffleFiles(child);
    }
    if (file.getName().startsWith("shuffle_")) {
      file.delete();
    }
  }

  private java.nio.file.Path folder() {
    return java.nio.file.Path.of(getConf().get(FOLDER));
  }
}
