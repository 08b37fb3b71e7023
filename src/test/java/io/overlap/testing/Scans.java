package io.overlap.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.input.Sources;
import io.overlap.input.files.Listing;
import io.overlap.input.records.ReadSettings;
import io.overlap.kernel.integers.ValueChunk;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;

/** Reads one input in splits of a chosen size, with no job around it. */
public final class Scans {
  private Scans() {}

  public static Scan of(Run run, Input input, long splitBytes) {
    return of(run, input, new ReadSettings(100, 100, false), splitBytes);
  }

  public static Scan of(Run run, Input input, ReadSettings settings, long splitBytes) {
    List<Source> sources = Sources.open(run, new Listing(run.storage()), List.of(input), settings);
    return Scan.of(run, sources, splitBytes).get(0);
  }

  /** All keys of {@code scan}, in order. */
  public static List<String> keys(Scan scan) {
    return scan.keys()
        .flatMap(
            keys ->
                IntStream.range(0, keys.size())
                    .mapToObj(i -> new String(keys.copyOf(i), UTF_8))
                    .toList()
                    .iterator())
        .collect();
  }

  /** How many keys each partition has. */
  public static List<Integer> sizes(JavaRDD<KeyBatch> keys) {
    return keys.map(KeyBatch::size)
        .glom()
        .map(sizes -> sizes.stream().mapToInt(Integer::intValue).sum())
        .collect();
  }

  /** All of {@code chunks}, in order. */
  public static long[] values(JavaRDD<ValueChunk> chunks) {
    return chunks.map(Scans::copy).collect().stream().flatMapToLong(Arrays::stream).toArray();
  }

  private static long[] copy(ValueChunk chunk) {
    LongStream.Builder all = LongStream.builder();
    for (ValueBatch batch = chunk.nextBatch(); batch != null; batch = chunk.nextBatch()) {
      Arrays.stream(batch.values(), 0, batch.size()).forEach(all);
    }
    return all.build().toArray();
  }
}
