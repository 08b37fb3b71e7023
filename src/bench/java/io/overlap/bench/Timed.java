package io.overlap.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A process that has ended, as GNU time saw it.
 *
 * @param failure why there is no result, if there is none
 * @param log all that the process printed
 */
record Timed(double seconds, long peakResidentBytes, Optional<String> failure, String log) {
  private static final Pattern OUT_OF_MEMORY =
      Pattern.compile("(?i)out.?of.?memory|memory exhausted|(not|n't acquire) .{0,30}memory");

  /** Runs {@code process} to its end or to {@code limit}, keeping notes in {@code folder}. */
  static Timed run(ProcessBuilder process, Path folder, Duration limit)
      throws IOException, InterruptedException {
    Path usage = folder.resolve("time.txt");
    Path logFile = folder.resolve("log.txt");
    List<String> command =
        new ArrayList<>(List.of("/usr/bin/time", "-q", "-f", "%M", "-o", usage.toString()));
    command.addAll(process.command());
    process.command(command).redirectErrorStream(true).redirectOutput(logFile.toFile());

    long start = System.nanoTime();
    Process running = process.start();
    boolean ended = running.waitFor(limit.toSeconds(), TimeUnit.SECONDS);
    double seconds = (System.nanoTime() - start) / 1e9;
    if (!ended) {
      running.descendants().forEach(ProcessHandle::destroyForcibly);
    }
    int exitCode = running.waitFor();

    String log = Files.readString(logFile, ISO_8859_1);
    long peakBytes = Long.parseLong(Files.readString(usage).strip()) * 1024;
    Optional<String> failure =
        ended ? failure(exitCode, log) : Optional.of("stopped after " + limit.toSeconds() + " s");
    return new Timed(seconds, peakBytes, failure, log);
  }

  private static Optional<String> failure(int exitCode, String log) {
    if (exitCode == 0) {
      return Optional.empty();
    }
    return Optional.of(
        OUT_OF_MEMORY.matcher(log).find() ? "out of memory" : "failed with exit code " + exitCode);
  }
}
