package io.overlap.cli.console;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * One command's folder for scratch files, which only its user can enter. The command holds a lock
 * on a file in it. The system releases that however the process ends, so the next command can tell
 * that a folder's command has died, and remove the folder.
 */
final class ScratchFolder implements AutoCloseable {
  private static final String PREFIX = "overlap-scratch-";
  private static final String LOCK = "overlap.lock";
  // After Spark's hook (40) has stopped the tasks.
  private static final int SHUTDOWN_PRIORITY = 15;
  // A lock that another machine holds may not be visible on these file systems.
  private static final Pattern NETWORK_MOUNT =
      Pattern.compile("nfs.*|cifs|smb.*|lustre|fuse\\.(?!.*overlayfs).*");
  // Closing any channel to a file releases all of the process's locks on it.
  private static final Set<Path> NAMES_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;
  private final Runnable removeAtShutdown = this::remove;

  /** Makes a folder in {@code parent}, and removes those that this user's dead commands left. */
  ScratchFolder(Path parent) throws IOException {
    path = Files.createTempDirectory(Files.createDirectories(parent).toAbsolutePath(), PREFIX);
    NAMES_IN_THIS_PROCESS.add(path.getFileName());
    lock = FileChannel.open(path.resolve("unlocked"), CREATE_NEW, WRITE);
    ShutdownHookManager.get().addShutdownHook(removeAtShutdown, SHUTDOWN_PRIORITY);
    // The file gets its name only once it is locked, and a folder without it is never removed.
    if (tryLock(lock)) {
      Files.move(path.resolve("unlocked"), path.resolve(LOCK));
    }
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      others.forEach(this::removeIfDead);
    } catch (IOException | DirectoryIteratorException expected) {
      // A shared folder may let its users write but not list.
    }
  }

  Path path() {
    return path;
  }

  @Override
  public void close() {
    remove();
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(removeAtShutdown);
    }
  }

  private synchronized void remove() {
    try (lock) {
      delete(path);
    } catch (IOException expected) {
      // The next command removes what is left.
    }
  }

  private void removeIfDead(Path other) {
    try {
      if (NAMES_IN_THIS_PROCESS.contains(other.getFileName())
          || !Files.isDirectory(other, NOFOLLOW_LINKS)
          || !Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(path))
          || NETWORK_MOUNT.matcher(Files.getFileStore(other).type()).matches()) {
        return;
      }
      try (FileChannel theirs = FileChannel.open(other.resolve(LOCK), WRITE, NOFOLLOW_LINKS)) {
        if (tryLock(theirs)) {
          delete(other);
        }
      }
    } catch (IOException expected) {
      // It has no lock file, or another command is removing it.
    }
  }

  /** The lock file is deleted last, so that an interrupted removal is finished later. */
  private static void delete(Path folder) throws IOException {
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(folder, entry -> !entry.endsWith(LOCK))) {
      for (Path entry : entries) {
        FileUtils.forceDelete(entry.toFile());
      }
    }
    Files.deleteIfExists(folder.resolve(LOCK));
    Files.delete(folder);
  }

  private static boolean tryLock(FileChannel file) {
    try {
      return file.tryLock() != null;
    } catch (IOException mountHasNoLocks) {
      return false;
    }
  }
}
