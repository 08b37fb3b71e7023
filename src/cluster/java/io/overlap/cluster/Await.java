package io.overlap.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Waits on conditions. The limit is there to end a hang, far beyond what a busy machine needs. */
final class Await {
  private static final Duration LIMIT = Duration.ofMinutes(6);

  private Await() {}

  static void until(Callable<Boolean> condition, Supplier<String> what) throws Exception {
    Instant end = Instant.now().plus(LIMIT);
    while (!condition.call()) {
      if (Instant.now().isAfter(end)) {
        throw new AssertionError("Still waiting for " + what.get());
      }
      Thread.sleep(20);
    }
  }
}
