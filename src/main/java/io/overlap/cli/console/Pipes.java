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
import java.util.HashSet;
import java.util.Set;

/** Standard input, pipes and devices. Spark's tasks can neither read nor write them. */
public final class Pipes {
  private static final String STDIN = "-";

  private final Console console;
  private final Set<String> copied = new HashSet<>();

  public Pipes(Console console) {
    this.console = console;
  }

  public static boolean isStdout(String location) {
    return Set.of("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1").contains(location);
  }

  public static boolean isPipeOrDevice(String location) {
    try {
      return Files.readAttributes(Path.of(location), BasicFileAttributes.class).isOther();
    } catch (IOException | InvalidPathException noSuchFile) {
      return false;
    }
  }

  /** The input at {@code location}. In local mode, a pipe is first copied to a scratch file. */
  public Input input(String location) {
    boolean isStdin = location.equals(STDIN);
    if (!console.hasOwnProcess()
        || !(isStdin || isPipeOrDevice(location))
        || !console.spark().isLocal()) {
      return Input.of(location);
    }
    String name = isStdin ? "standard input" : location;
    if (!copied.add(location.equals("/dev/stdin") ? STDIN : location)) {
      throw new UsageException(
          "%s can be read only once. Save it to a file first.".formatted(name));
    }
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
