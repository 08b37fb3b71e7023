package io.overlap.output.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.spark.LazySession;
import io.overlap.spark.storage.Storage;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/**
 * The local disk, with a hook before each step of a rename or a delete. As {@code webhdfs} it
 * renames in one step. Under any other scheme it copies and then deletes, file by file, as S3 does.
 * As {@code uploading} it also has {@link MortalUploads}, and no permissions.
 */
public final class MortalFiles extends RawLocalFileSystem {
  static final ThreadLocal<Step> BEFORE_STEP = ThreadLocal.withInitial(() -> () -> {});

  /** The bytes that renames have copied under the scheme {@code uploading}. */
  static final AtomicLong RENAMED_BYTES = new AtomicLong();

  private URI uri = URI.create("file:///");

  @FunctionalInterface
  public interface Step {
    void run() throws IOException;
  }

  /** Knows {@code webhdfs} and {@code copying} as these files, and waits for no other run. */
  public static Storage storage() {
    return LazySession.onDemand(
            new SparkConf()
                .set("spark.hadoop.fs.webhdfs.impl", MortalFiles.class.getName())
                .set("spark.hadoop.fs.copying.impl", MortalFiles.class.getName())
                .set("spark.hadoop.overlap.publish.patience", "0s"),
            TestSpark::session)
        .driverStorage();
  }

  /** A session that knows the same schemes and {@code uploading}, with parts of four bytes. */
  public static SparkSession session() {
    SparkSession session = TestSpark.session().newSession();
    for (String scheme : List.of("webhdfs", "copying", "uploading")) {
      session.conf().set("fs." + scheme + ".impl", MortalFiles.class.getName());
    }
    session.conf().set("overlap.publish.patience", "0s");
    session.conf().set("overlap.publish.part.size", "4");
    return session;
  }

  /** Runs {@code action} as a process that can change nothing after so many steps. */
  public static boolean dies(int steps, Step action) throws IOException {
    int[] left = {steps};
    beforeEachStep(
        () -> {
          if (left[0]-- <= 0) {
            throw new IllegalStateException("dead");
          }
        },
        action);
    return left[0] < 0;
  }

  /** Runs {@code action} with a {@code hook}, which kills it by throwing the message "dead". */
  public static void beforeEachStep(Step hook, Step action) throws IOException {
    BEFORE_STEP.set(hook);
    try {
      action.run();
    } catch (IllegalStateException death) {
      assertThat(death).hasMessage("dead");
    } finally {
      BEFORE_STEP.remove();
    }
  }

  /** Runs {@code action}, and all of {@code rival} after so many of its steps, if it takes more. */
  public static boolean meets(int steps, Step rival, Step action) throws IOException {
    int[] left = {steps};
    BEFORE_STEP.set(
        () -> {
          if (left[0]-- == 0) {
            BEFORE_STEP.remove();
            rival.run();
          }
        });
    try {
      action.run();
    } finally {
      BEFORE_STEP.remove();
    }
    return left[0] < 0;
  }

  @Override
  public void initialize(URI name, Configuration settings) throws IOException {
    super.initialize(name, settings);
    uri = URI.create(name.getScheme() + ":///");
  }

  @Override
  public URI getUri() {
    return uri == null ? URI.create("file:///") : uri;
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    java.nio.file.Path source = pathToFile(from).toPath();
    java.nio.file.Path destination = pathToFile(to).toPath();
    if (uri.getScheme().equals("webhdfs")) {
      BEFORE_STEP.get().run();
      Files.move(source, destination, StandardCopyOption.ATOMIC_MOVE);
      return true;
    }
    for (java.nio.file.Path entry : tree(source, Comparator.naturalOrder())) {
      BEFORE_STEP.get().run();
      Files.createDirectories(destination.getParent());
      Files.copy(entry, destination.resolve(source.relativize(entry)));
      if (hasUploads() && Files.isRegularFile(entry)) {
        RENAMED_BYTES.addAndGet(Files.size(entry));
      }
    }
    return delete(from, true);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (!recursive || !exists(path)) {
      BEFORE_STEP.get().run();
      return pathToFile(path).delete();
    }
    for (java.nio.file.Path entry : tree(pathToFile(path).toPath(), Comparator.reverseOrder())) {
      BEFORE_STEP.get().run();
      Files.delete(entry);
    }
    return true;
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return hasUploads()
        ? capability.equals(CommonPathCapabilities.FS_MULTIPART_UPLOADER)
        : super.hasPathCapability(path, capability);
  }

  @Override
  public MortalUploads.Builder createMultipartUploader(Path base) {
    return new MortalUploads.Builder(this, base);
  }

  private boolean hasUploads() {
    return getUri().getScheme().equals("uploading");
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

  private static List<java.nio.file.Path> tree(
      java.nio.file.Path top, Comparator<java.nio.file.Path> order) throws IOException {
    try (Stream<java.nio.file.Path> entries = Files.walk(top)) {
      return entries.sorted(order).toList();
    }
  }
}
