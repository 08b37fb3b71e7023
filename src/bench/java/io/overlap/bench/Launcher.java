package io.overlap.bench;

import io.overlap.model.OverlapException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs {@code scripts/overlap} with the heap of {@code OVERLAP_MEMORY}, or 1 GiB. */
final class Launcher {
  private Launcher() {}

  /** Runs a command that must succeed, with its log and Spark's scratch files in {@code work}. */
  static Timed run(Path work, Object... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Tool.LAUNCHER));
    Arrays.stream(arguments).map(Object::toString).forEach(command::add);
    var process = new ProcessBuilder(command);
    process.environment().putIfAbsent("OVERLAP_MEMORY", "1g");
    process.environment().put("SPARK_LOCAL_DIRS", work.toString());
    Timed ran = Timed.run(process, work, Duration.ofHours(1));
    if (ran.failure().isPresent()) {
      throw new OverlapException(String.join(" ", command) + " failed:\n" + ran.log());
    }
    return ran;
  }
}
