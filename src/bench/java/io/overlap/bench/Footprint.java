package io.overlap.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;

/** The peak memory of this process, and the peak size of a scratch folder that closing deletes. */
public final class Footprint implements AutoCloseable {
  private static final long POLL_MILLIS = 500;

  private final Path scratch;
  private final AtomicLong peakScratchBytes = new AtomicLong();
  private final ScheduledExecutorService poller = Executors.newSingleThreadScheduledExecutor();

  private Footprint(Path scratch) {
    this.scratch = scratch;
  }

  /** Makes a scratch folder under {@code java.io.tmpdir}, and measures it twice a second. */
  @SuppressWarnings("FutureReturnValueIgnored") // Polling ends when the poller is shut down.
  public static Footprint watch() throws IOException {
    Footprint footprint = new Footprint(Files.createTempDirectory("overlap-scratch"));
    footprint.poller.scheduleWithFixedDelay(
        footprint::peakScratchBytes, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    return footprint;
  }

  /** The most memory that this process has had resident, as Linux reports it. */
  public static long peakResidentBytes() throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmHWM:")) {
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
      }
    }
    throw new IOException("/proc/self/status has no VmHWM line.");
  }

  /** The folder to give to {@code spark.local.dir}. */
  public Path scratch() {
    return scratch;
  }

  /** The largest size seen so far, now included. */
  public long peakScratchBytes() {
    return peakScratchBytes.accumulateAndGet(bytesUnder(scratch.toFile()), Math::max);
  }

  @Override
  public void close() throws IOException {
    poller.shutdownNow();
    FileUtils.deleteDirectory(scratch.toFile());
  }

  /** Files vanish during the walk. {@link File} counts those as empty where NIO would throw. */
  private static long bytesUnder(File file) {
    File[] children = file.listFiles();
    if (children == null) {
      return file.length();
    }
    long bytes = 0;
    for (File child : children) {
      bytes += bytesUnder(child);
    }
    return bytes;
  }
}
