package io.overlap.testing;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** The local disk under another scheme, with a hook before each opening and renaming of a file. */
public final class RemoteFiles extends RawLocalFileSystem {
  private static final Hook NONE = path -> {};
  private static volatile Hook beforeOpen = NONE;
  private static volatile Hook beforeRename = NONE;

  /** May throw, to make the operation fail. */
  @FunctionalInterface
  public interface Hook {
    void accept(Path path) throws IOException;
  }

  /** The name of {@code file} on this file system. */
  public static String name(java.nio.file.Path file) {
    TestSpark.session()
        .sparkContext()
        .hadoopConfiguration()
        .set("fs.remote.impl", RemoteFiles.class.getName());
    return "remote://" + file;
  }

  public static void beforeOpen(Hook hook) {
    beforeOpen = hook;
  }

  public static void beforeRename(Hook hook) {
    beforeRename = hook;
  }

  public static void removeHooks() {
    beforeOpen = NONE;
    beforeRename = NONE;
  }

  @Override
  public URI getUri() {
    return URI.create("remote:///");
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    beforeOpen.accept(path);
    return super.open(path, bufferSize);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    beforeRename.accept(from);
    return super.rename(from, to);
  }

  // The local status finds its permissions through a file: URI.
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    return new FileStatus(
        local.getLen(), local.isDirectory(), 1, 0, local.getModificationTime(), local.getPath());
  }
}
