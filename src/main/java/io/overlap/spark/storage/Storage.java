package io.overlap.spark.storage;

import io.overlap.model.UsageException;
import io.overlap.spark.LazySession;
import io.overlap.spark.Run;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** Hadoop's file systems under the session's settings, for the driver and for tasks. */
public final class Storage implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]*:/");
  private static final Pattern UP_TO_LAST_DOTS = Pattern.compile("(?:file:)?(.+/\\.\\.)(/.*|)");

  private final Settings settings;
  private transient @Nullable FileSystem localFiles;

  private interface Settings extends Serializable {
    Configuration get();
  }

  private Storage(Settings settings) {
    this.settings = settings;
  }

  public static Storage shared(Run run) {
    Broadcast<SerializableConfiguration> shared =
        run.broadcast(new SerializableConfiguration(LazySession.settingsOf(run.session())));
    return new Storage(() -> shared.value().value());
  }

  public static Storage onDriver(Configuration base) {
    var configuration = new Configuration(base);
    return new Storage(() -> configuration);
  }

  /** A copy of the settings, with which to work on {@code path}. */
  public Configuration configurationFor(Path path) {
    var configuration = new Configuration(settings.get());
    // Other file systems use the local one too, as S3 does for buffers, and cannot load this class.
    if (isLocal(path)) {
      configuration.setClass("fs.file.impl", LocalFiles.class, FileSystem.class);
      configuration.setBoolean("fs.file.impl.disable.cache", true);
    }
    return configuration;
  }

  /** The file system of a path from {@link #resolve}. Shared, so never closed. */
  public FileSystem fileSystem(Path path) throws IOException {
    if (!isLocal(path)) {
      return path.getFileSystem(settings.get());
    }
    if (localFiles == null) {
      // The raw one never builds the name of a .crc file, which fails on names with a colon.
      localFiles = FileSystem.getLocal(configurationFor(path)).getRawFileSystem();
    }
    return localFiles;
  }

  /** The absolute path of what a user typed. A colon ends a scheme only before a slash. */
  public Path resolve(String location) {
    try {
      Path path =
          SCHEME.matcher(location).lookingAt()
              ? new Path(location)
              : new Path(null, null, location);
      Path absolute = path.getFileSystem(settings.get()).makeQualified(path);
      return isLocal(absolute) ? withLinksBeforeDots(location).orElse(absolute) : absolute;
    } catch (UnsupportedFileSystemException unknown) {
      throw new UsageException(
          "Cannot reach %s: no file system for its scheme is on the class path. Correct the scheme, or add the store's connector with spark-submit --packages."
              .formatted(location),
          unknown);
    } catch (IOException | RuntimeException failure) {
      throw new UsageException(
          "Cannot reach %s: %s".formatted(location, failure.getMessage()), failure);
    }
  }

  // Hadoop removes "link/.." textually, whereas the shell goes to the parent of the link's target.
  private static Optional<Path> withLinksBeforeDots(String location) throws IOException {
    Matcher dots = UP_TO_LAST_DOTS.matcher(location);
    if (!dots.matches() || !new File(dots.group(1)).isDirectory()) {
      return Optional.empty();
    }
    return Optional.of(
        new Path(
            "file",
            null,
            new File(new File(dots.group(1)).getCanonicalFile(), dots.group(2)).getPath()));
  }

  /** The first bytes of a file as text, to identify its kind; empty if it does not exist. */
  public String startOf(Path file, int bytes) throws IOException {
    FileSystem fileSystem = fileSystem(file);
    if (!fileSystem.exists(file)) {
      return "";
    }
    try (InputStream in = fileSystem.open(file)) {
      return new String(in.readNBytes(bytes), StandardCharsets.UTF_8);
    }
  }

  /** {@code name} inside {@code folder}, even if it holds a colon. */
  public static Path child(Path folder, String name) {
    return new Path(folder, new Path(null, null, name));
  }

  public static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  public static File localFile(Path path) {
    return new File(path.toUri().getPath());
  }

  /** A path as a message shows it: a local one without its scheme. */
  public static String display(Path path) {
    return isLocal(path) ? path.toUri().getPath() : path.toString();
  }
}
