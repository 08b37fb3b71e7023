package io.overlap.cli.console;

import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Standard input, pipes and devices. Spark's tasks can neither read nor write them. */
public final class Pipes {
  private static final String STDIN = "-";

  private final Console console;
  private final Map<Object, String> namesByStream = new HashMap<>();

  Pipes(Console console) {
    this.console = console;
  }

  public static boolean isStdout(String location) {
    return Set.of("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1").contains(location);
  }

  public static boolean isPipeOrDevice(String location) {
    return attributes(location).filter(BasicFileAttributes::isOther).isPresent();
  }

  /**
   * Records that the command reads {@code location}, and refuses a stream that it reads already,
   * under whatever name. The second reading would find it empty, or wait for ever.
   */
  public void claim(String location) {
    if (!location.equals(STDIN) && !isPipeOrDevice(location)) {
      return;
    }
    String name = nameOf(location);
    String earlier = namesByStream.putIfAbsent(streamOf(location), name);
    if (earlier != null) {
      throw new UsageException(
          "%s can be read only once. Save it to a file first."
              .formatted(
                  earlier.equals(name)
                      ? name
                      : "%s is the same stream as %s, which".formatted(name, earlier)));
    }
  }

  /**
   * The inputs at {@code locations}. In local mode, each pipe is first copied to a scratch file.
   */
  public List<Input> inputs(List<String> locations) {
    locations.forEach(this::claim);
    return locations.stream()
        .map(
            location ->
                console
                    .caller()
                    .flatMap(caller -> caller.dataset(location))
                    .orElseGet(() -> input(location)))
        .toList();
  }

  private static String nameOf(String location) {
    return location.equals(STDIN) ? "standard input" : location;
  }

  /** What all names of one stream have in common. The null device is empty under each of them. */
  private static Object streamOf(String location) {
    return fileKey(location.equals(STDIN) ? "/dev/stdin" : location)
        .filter(key -> !Optional.of(key).equals(fileKey("/dev/null")))
        .orElse(location);
  }

  private static Optional<Object> fileKey(String location) {
    return attributes(location).map(BasicFileAttributes::fileKey);
  }

  private static Optional<BasicFileAttributes> attributes(String location) {
    try {
      return Optional.of(Files.readAttributes(Path.of(location), BasicFileAttributes.class));
    } catch (IOException | InvalidPathException noSuchFile) {
      return Optional.empty();
    }
  }

  private Input input(String location) {
    boolean isStdin = location.equals(STDIN);
    if (!console.hasOwnProcess()
        || !(isStdin || isPipeOrDevice(location))
        || !console.spark().isLocal()) {
      return Input.of(location);
    }
    String name = nameOf(location);
    if (console.spark().conf().getBoolean("spark.io.encryption.enabled", false)) {
      throw new UsageException(
          "%s would be copied to disk unencrypted, and spark.io.encryption.enabled is on. Save it to a file first."
              .formatted(name));
    }
    try (InputStream in = isStdin ? System.in : new FileInputStream(location)) {
      // A named pipe's suffix tells its format, as a file's does.
      Path copy =
          Files.createTempDirectory(console.spark().scratchFolder(), "pipe-")
              .resolve(isStdin ? "stdin" : Path.of(location).getFileName().toString());
      Files.copy(in, copy);
      return Input.attached(name, copy.toFile());
    } catch (IOException failure) {
      throw new OverlapException(
          "Cannot copy %s to the scratch folder: %s".formatted(name, failure.getMessage()),
          failure);
    }
  }
}
