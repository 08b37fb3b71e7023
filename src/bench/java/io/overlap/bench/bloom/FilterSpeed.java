package io.overlap.bench.bloom;

import io.overlap.kernel.filter.FilterProbe;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Words;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Nanoseconds per 30-byte key, hashing included, for filters of 1%. An add benchmark fills a new
 * filter to its capacity, since adding a key again is cheaper. A lookup benchmark probes a full
 * filter with one batch of members to nine of non-members.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(value = 1, jvmArgsAppend = "-Xmx1g")
@Warmup(iterations = 1, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@State(Scope.Thread)
public class FilterSpeed {
  private static final int BATCH = KeyBatch.CAPACITY;
  private static final int KEY_BYTES = 30;
  private static final double FPP = 0.01;

  /** A filter of about 125 KiB. */
  private static final int FEW_KEYS = 100 * BATCH;

  /** A filter of about 50 MiB, as a side of the queries workload has. */
  private static final int MANY_KEYS = 40_000 * BATCH;

  /** The batch forms are what jobs run; the others are the thread-safe calls for one key. */
  @Param({"prefilter", "blocked-batch", "classic-batch", "blocked", "classic", "spark", "guava"})
  public String filter = "";

  /** A filter that takes the keys of a batch's number. */
  private interface Subject {
    void add(long batch);

    int countPassing(long batch);
  }

  /** A filter that is full. */
  public abstract static class Full {
    private Subject subject;
    private long batches;
    private long round;

    void fill(FilterSpeed speed, int keys) {
      subject = speed.filled(keys);
      batches = keys / BATCH;
    }

    int probeTenBatches() {
      int passing = subject.countPassing(round++ % batches);
      for (int i = 0; i < 9; i++) {
        passing += subject.countPassing(batches + round * 9 + i);
      }
      return passing;
    }
  }

  @State(Scope.Thread)
  public static class Small extends Full {
    @Setup
    public void setUp(FilterSpeed speed) {
      fill(speed, FEW_KEYS);
    }
  }

  @State(Scope.Thread)
  public static class Large extends Full {
    @Setup
    public void setUp(FilterSpeed speed) {
      fill(speed, MANY_KEYS);
    }
  }

  @Benchmark
  @OperationsPerInvocation(FEW_KEYS)
  public Object addInCache() {
    return filled(FEW_KEYS);
  }

  @Benchmark
  @OperationsPerInvocation(MANY_KEYS)
  @Warmup(iterations = 0)
  @Measurement(iterations = 2, time = 1)
  public Object addOutOfCache() {
    return filled(MANY_KEYS);
  }

  @Benchmark
  @OperationsPerInvocation(10 * BATCH)
  public int lookupInCache(Small full) {
    return full.probeTenBatches();
  }

  @Benchmark
  @OperationsPerInvocation(10 * BATCH)
  public int lookupOutOfCache(Large full) {
    return full.probeTenBatches();
  }

  private Subject filled(int keys) {
    FilterOptions options =
        FilterOptions.defaults()
            .withKind(filter.startsWith("blocked") ? FilterKind.BLOCKED : FilterKind.CLASSIC)
            .withExpectedKeys(keys)
            .withFpp(FPP);
    Subject subject =
        switch (filter) {
          case "spark" -> new KeyByKey(Contender.spark(keys, FPP));
          case "guava" -> new KeyByKey(Contender.guava(keys, FPP));
          case "blocked", "classic" -> new KeyByKey(Contender.overlap(options));
          case "prefilter" -> new Batched(FilterShape.ofOneWordBlocks(keys * 14L / 8, 0));
          default -> new Batched(FilterSizing.shape(options, keys));
        };
    for (long batch = 0; batch < keys / BATCH; batch++) {
      subject.add(batch);
    }
    return subject;
  }

  private static final class KeyByKey implements Subject {
    private final Contender contender;
    private final byte[][] keys = new byte[BATCH][KEY_BYTES];

    KeyByKey(Contender contender) {
      this.contender = contender;
    }

    @Override
    public void add(long batch) {
      for (byte[] key : keysOf(batch)) {
        contender.add().accept(key);
      }
    }

    @Override
    public int countPassing(long batch) {
      int passing = 0;
      for (byte[] key : keysOf(batch)) {
        passing += contender.mightContain().test(key) ? 1 : 0;
      }
      return passing;
    }

    private byte[][] keysOf(long batch) {
      for (int i = 0; i < BATCH; i++) {
        Words.putLong(keys[i], 0, batch * BATCH + i);
      }
      return keys;
    }
  }

  private static final class Batched implements Subject {
    private final FilterShard shard;
    private final FilterProbe probe;
    private final KeyBatch keys = new KeyBatch();
    private final long[] hashes = new long[BATCH];
    private final long[] loaded = new long[BATCH];

    Batched(FilterShape shape) {
      shard = FilterShard.empty(shape, 0);
      probe = new FilterProbe(List.of(shard));
      while (!keys.isFull()) {
        keys.addBlank(KEY_BYTES);
      }
    }

    @Override
    public void add(long batch) {
      shard.shape().hash(keysOf(batch), hashes);
      shard.addAll(hashes, BATCH, loaded);
    }

    @Override
    public int countPassing(long batch) {
      return probe.probe(keysOf(batch));
    }

    private KeyBatch keysOf(long batch) {
      for (int i = 0; i < BATCH; i++) {
        Words.putLong(keys.bytes(), keys.offset(i), batch * BATCH + i);
      }
      return keys;
    }
  }
}
