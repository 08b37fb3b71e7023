package io.overlap.testing;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.apache.spark.TaskContext;

/**
 * The local disk as an object store that records the driver's calls. As in MinIO and Ceph, a
 * listing gives times in milliseconds, and the status of one object gives whole seconds.
 */
public class CountingStore extends RawLocalFileSystem {
  private static final Queue<Call> DRIVER_CALLS = new ConcurrentLinkedQueue<>();
  private static volatile RemoteFiles.Hook beforeTaskOpens = path -> {};

  /** One call of a method of the file system. */
  public record Call(String method, java.nio.file.Path path) {}

  /** A store that lists a whole tree in one call, as S3 does. */
  public static final class Flat extends CountingStore {
    /** The name of {@code file} on this file system. */
    public static String name(java.nio.file.Path file) {
      return register("flat", Flat.class) + file;
    }

    @Override
    public URI getUri() {
      return URI.create("flat:///");
    }

    @Override
    public RemoteIterator<LocatedFileStatus> listFiles(Path folder, boolean recursive)
        throws IOException {
      count("listFiles", folder);
      List<LocatedFileStatus> found = new ArrayList<>();
      try (Stream<java.nio.file.Path> tree =
          Files.walk(pathToFile(folder).toPath(), recursive ? Integer.MAX_VALUE : 1)) {
        for (java.nio.file.Path file : tree.filter(Files::isRegularFile).toList()) {
          found.add(new LocatedFileStatus(status(file.toFile(), 1), null));
        }
      }
      return RemoteIterators.remoteIteratorFromIterable(found);
    }
  }

  /** The name of {@code file} on this file system. */
  public static String name(java.nio.file.Path file) {
    return register("counting", CountingStore.class) + file;
  }

  /** The calls made outside tasks since this method was last called. */
  public static List<Call> takeDriverCalls() {
    List<Call> calls = List.copyOf(DRIVER_CALLS);
    DRIVER_CALLS.clear();
    return calls;
  }

  public static void beforeTaskOpens(RemoteFiles.Hook hook) {
    beforeTaskOpens = hook;
  }

  public static void reset() {
    DRIVER_CALLS.clear();
    beforeTaskOpens = path -> {};
  }

  @Override
  public URI getUri() {
    return URI.create("counting:///");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    count("getFileStatus", path);
    return status(pathToFile(path), 1000);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    count("listStatus", path);
    File[] children = pathToFile(path).listFiles();
    List<FileStatus> found = new ArrayList<>();
    for (File file : children == null ? new File[] {pathToFile(path)} : children) {
      found.add(status(file, 1));
    }
    return found.toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    count("open", path);
    if (TaskContext.get() != null) {
      beforeTaskOpens.accept(path);
    }
    return super.open(path, bufferSize);
  }

  void count(String method, Path path) {
    if (TaskContext.get() == null) {
      DRIVER_CALLS.add(new Call(method, pathToFile(path).toPath()));
    }
  }

  FileStatus status(File file, long precisionMillis) throws FileNotFoundException {
    if (!file.exists()) {
      throw new FileNotFoundException(file.toString());
    }
    long millis = file.lastModified() / precisionMillis * precisionMillis;
    Path path = makeQualified(new Path(file.getPath()));
    return new FileStatus(file.length(), file.isDirectory(), 1, 0, millis, path);
  }

  // Hadoop caches a file system by its scheme, so later calls find it under any settings.
  private static String register(String scheme, Class<?> type) {
    var settings = new Configuration();
    settings.set("fs." + scheme + ".impl", type.getName());
    try {
      FileSystem.get(URI.create(scheme + ":///"), settings);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return scheme + "://";
  }
}
