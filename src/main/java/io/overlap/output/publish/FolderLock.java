package io.overlap.output.publish;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.fs.Path;

/**
 * Serializes the renames into, out of and of a local folder.
 *
 * <p>The operating system resolves a rename's two folders first and changes them later. A rename
 * that has begun can therefore succeed after its folder was given another name, which on HDFS it
 * cannot.
 */
final class FolderLock {
  private static final Duration PAUSE = Duration.ofMillis(1);

  private FolderLock() {}

  // A file lock belongs to the whole process, so this is also synchronized, to exclude other
  // threads.
  static synchronized void holding(Path folder, IORunnable rename) throws IOException {
    boolean isHeld = false;
    try (var file =
        FileChannel.open(Storage.localFile(folder).toPath().resolve("lock"), CREATE, WRITE)) {
      // lock() fails on an interrupted thread, which may still have a swap to undo.
      while (file.tryLock() == null) {
        LockSupport.parkNanos(PAUSE.toNanos());
      }
      isHeld = true;
      rename.run();
    } catch (IOException failure) {
      if (isHeld) {
        throw failure;
      }
      // Some mounts have no locks. If the folder no longer exists, the rename fails.
      rename.run();
    }
  }
}
