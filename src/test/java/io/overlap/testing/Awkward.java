package io.overlap.testing;

import java.nio.file.Path;

/** Small files as pyarrow writes them, with what Spark's own writers never produce. */
public final class Awkward {
  private Awkward() {}

  public static Path file(String name) {
    return Path.of("src/test/resources/awkward", name).toAbsolutePath();
  }
}
