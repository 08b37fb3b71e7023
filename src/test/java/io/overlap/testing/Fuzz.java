package io.overlap.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.overlap.model.UsageException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Assertions;

/**
 * Seeded damage to a parser's input, and the limits within which the parser must answer or refuse.
 * {@code -Doverlap.fuzz=N} runs N times as many rounds.
 */
public final class Fuzz {
  /** The most that reading one small file may allocate, garbage and Spark's own needs included. */
  public static final long MAX_BYTES = 48 << 20;

  private static final Duration MAX_TIME = Duration.ofSeconds(60);
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final byte[] SPECIAL = {
    '\n', '\r', '"', '"', ',', ' ', '\t', '-', '+', '0', '9', '/', ':', 0, 1, -1, -128, 127, -61
  };
  private static final int[] EXTREMES = {
    0, 1, -1, 4095, 4096, 65_535, 65_536, 1 << 22, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE
  };

  private Fuzz() {}

  /** One case, which takes all its choices from {@code random}. */
  public interface Round {
    void run(Random random) throws Exception;
  }

  /** Runs each round under a time limit, and names the seed of one that fails. */
  public static void rounds(int quickCount, Round round) {
    int count = quickCount * Integer.getInteger("overlap.fuzz", 1);
    for (int seed = 0; seed < count; seed++) {
      // Random's first draws from neighbouring seeds are nearly equal.
      var random = new Random(new SplittableRandom(seed).nextLong());
      try {
        Assertions.assertTimeoutPreemptively(MAX_TIME, () -> round.run(random));
      } catch (Exception | AssertionError failure) {
        throw new AssertionError("seed " + seed + ": " + failure, failure);
      }
    }
  }

  /** The answer, or empty after a refusal that names {@code file}. Anything else fails the test. */
  public static <T> Optional<T> answerOrRefusal(Object file, Callable<T> reading) throws Exception {
    try {
      return Optional.of(allocatingAtMost(MAX_BYTES, reading));
    } catch (UsageException refusal) {
      assertThat(refusal).hasMessageContaining(file.toString());
      return Optional.empty();
    }
  }

  /** Counts what every thread allocates, so that Spark's tasks are covered. */
  public static <T> T allocatingAtMost(long maxBytes, Callable<T> reading) throws Exception {
    Map<Long, Long> before = allocatedBytes();
    try {
      return reading.call();
    } finally {
      long total =
          allocatedBytes().entrySet().stream()
              .mapToLong(now -> Math.max(0, now.getValue() - before.getOrDefault(now.getKey(), 0L)))
              .sum();
      assertThat(total).as("bytes allocated").isLessThanOrEqualTo(maxBytes);
    }
  }

  /** A copy with one to three changes, half of them near the start, where headers are. */
  public static byte[] mutate(byte[] sample, Random random) {
    byte[] bytes = sample.clone();
    for (int left = 1 + random.nextInt(3); left > 0 && bytes.length > 0; left--) {
      int at = random.nextInt(random.nextBoolean() ? bytes.length : Math.min(bytes.length, 100));
      bytes = change(bytes, at, random);
    }
    return bytes;
  }

  private static byte[] change(byte[] bytes, int at, Random random) {
    byte special = SPECIAL[random.nextInt(SPECIAL.length)];
    int end = Math.min(bytes.length, at + 1 + random.nextInt(16));
    return switch (random.nextInt(12)) {
      case 0 -> Arrays.copyOf(bytes, at);
      case 1 -> splice(bytes, at, end);
      case 2 -> splice(bytes, at, at, Arrays.copyOfRange(bytes, at, end));
      case 3 -> splice(bytes, at, at, special);
      case 4 -> splice(bytes, at, at, repeat(special, random.nextInt(1 << random.nextInt(18))));
      case 5, 6 -> splice(bytes, at, at + 1, special);
      case 7, 8 -> splice(bytes, at, Math.min(bytes.length, at + 4), extreme(random));
      default -> splice(bytes, at, at + 1, (byte) (bytes[at] ^ (1 << random.nextInt(8))));
    };
  }

  private static byte[] splice(byte[] bytes, int from, int toExclusive, byte... replacement) {
    return ByteBuffer.allocate(bytes.length - (toExclusive - from) + replacement.length)
        .put(bytes, 0, from)
        .put(replacement)
        .put(bytes, toExclusive, bytes.length - toExclusive)
        .array();
  }

  private static byte[] repeat(byte value, int count) {
    byte[] run = new byte[count];
    Arrays.fill(run, value);
    return run;
  }

  private static byte[] extreme(Random random) {
    int value = EXTREMES[random.nextInt(EXTREMES.length)];
    return ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(value).array();
  }

  private static Map<Long, Long> allocatedBytes() {
    long[] threads = THREADS.getAllThreadIds();
    long[] bytes = THREADS.getThreadAllocatedBytes(threads);
    Map<Long, Long> byThread = new HashMap<>();
    for (int i = 0; i < threads.length; i++) {
      byThread.put(threads[i], bytes[i]);
    }
    return byThread;
  }
}
