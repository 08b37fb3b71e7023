package io.overlap.bloom;

import io.overlap.input.Scan;
import io.overlap.input.Source;
import io.overlap.kernel.KeyBatch;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Run;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Keys, with what a plan must know before it reads them twice.
 *
 * @param bytes about how much they take as lines of text
 */
public record KeyFeed(JavaRDD<KeyBatch> keys, long bytes, Rereading rereading) {
  /** What a second reading is like, from best to worst. */
  public enum Rereading {
    CHEAP,
    COSTLY,
    /** It may give other keys. */
    UNSAFE
  }

  public static KeyFeed of(Scan scan) {
    Source source = scan.source();
    Rereading cost = source.isCheapToRead() ? Rereading.CHEAP : Rereading.COSTLY;
    return new KeyFeed(
        scan.keys(), source.estimatedBytes(), source.isRepeatable() ? cost : Rereading.UNSAFE);
  }

  /** All keys of {@code feeds}, of which there is at least one. */
  static KeyFeed concat(List<KeyFeed> feeds) {
    return feeds.stream()
        .reduce(
            (one, other) ->
                new KeyFeed(
                    one.keys.union(other.keys),
                    one.bytes + other.bytes,
                    one.rereading.compareTo(other.rereading) > 0 ? one.rereading : other.rereading))
        .orElseThrow();
  }

  /** Some of these keys, about {@code share} of them, which are as safe to read again. */
  public KeyFeed narrowedTo(JavaRDD<KeyBatch> some, double share) {
    return new KeyFeed(some, (long) (bytes * share), isRepeatable() ? Rereading.COSTLY : rereading);
  }

  boolean isRepeatable() {
    return rereading != Rereading.UNSAFE;
  }

  /** These keys, kept on the executors' disks at their first reading if they could change. */
  public KeyFeed repeatable(Run run) {
    if (isRepeatable()) {
      return this;
    }
    return new KeyFeed(
        KeyBlocks.unpack(run.keep(KeyBlocks.pack(run, keys))), bytes, Rereading.COSTLY);
  }
}
