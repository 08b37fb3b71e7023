package io.overlap.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Other people's files with known answers, which are kept beside the project. */
public final class SharedData {
  private SharedData() {}

  /** A file under {@code ../shared/data}. The test is skipped where it is absent. */
  public static Path file(String name) {
    Path file = Path.of("..", "shared", "data", name).toAbsolutePath().normalize();
    assumeTrue(Files.exists(file), () -> "Skipped: the reference file " + file + " is absent.");
    return file;
  }
}
