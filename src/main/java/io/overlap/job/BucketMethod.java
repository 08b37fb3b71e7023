package io.overlap.job;

import io.overlap.bloom.KeyFeed;
import io.overlap.bloom.Prefilter;
import io.overlap.buckets.Buckets;
import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.Selection;
import io.overlap.output.Result;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Run;
import io.overlap.spark.Total;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** The exact answer for keys of any type, by hash-partitioned buckets. */
final class BucketMethod implements Method {
  @Override
  public String name() {
    return "buckets";
  }

  @Override
  public boolean isExact() {
    return true;
  }

  @Override
  public Result answer(Job job, Selection selection) {
    JavaRDD<KeyBatch> keys = select(job, selection, feeds(job));
    return () -> keys;
  }

  @Override
  public Forecast forecast(Job job, Selection selection) {
    if (!selection.needsFirstSide()) {
      return Forecast.ofAllKeys(job, job.request().operation() + " needs every key");
    }
    Prefilter.Outlook outlook =
        Prefilter.outlook(job.run(), job.options().prefilter(), selection.kind(), feeds(job));
    if (outlook.filterBytes() == 0) {
      return Forecast.ofAllKeys(job, outlook.reason());
    }
    return new Forecast(
        job.plan(outlook.shuffleBytes()).buckets(),
        outlook.reason(),
        outlook.filterBytes(),
        outlook.shuffleBytes(),
        Forecast.keyBytes(job));
  }

  /** The keys of each of the job's inputs. */
  static List<KeyFeed> feeds(Job job) {
    return job.scans().stream().map(KeyFeed::of).toList();
  }

  /** Each key of {@code feed} once. */
  static JavaRDD<KeyBatch> distinct(Job job, KeyFeed feed) {
    return select(job, Selection.union(), List.of(feed));
  }

  /** The distinct keys of {@code sides} that the selection keeps. A prefilter is built now. */
  static JavaRDD<KeyBatch> select(Job job, Selection selection, List<KeyFeed> sides) {
    if (!selection.needsFirstSide()) {
      long bytes = sides.stream().mapToLong(KeyFeed::bytes).sum();
      return buckets(job, selection, bytes).select(sides.stream().map(KeyFeed::keys).toList());
    }
    Prefilter prefilter =
        Prefilter.choose(job.run(), job.options().prefilter(), selection.kind(), sides);
    job.whenComputed(() -> job.report().prefilter = prefilter.figures());
    Buckets buckets = buckets(job, selection, prefilter.estimatedShuffleBytes());
    return prefilter.mayNarrow()
        ? intersectInThreePasses(job.run(), buckets, prefilter)
        : buckets.select(IntStream.range(0, sides.size()).mapToObj(prefilter::keysOf).toList());
  }

  /**
   * The members have been read for the first filter. The next smallest side is now filtered and
   * shuffled, and a second filter, built from that shuffle, thins out the members and all the rest.
   */
  private static JavaRDD<KeyBatch> intersectInThreePasses(
      Run run, Buckets buckets, Prefilter prefilter) {
    int next = prefilter.probedSides().get(0);
    var rows = new Total(run);
    var bytes = new Total(run);
    JavaRDD<Block> packed = buckets.pack(next, rows.over(prefilter.keysOf(next), KeyBatch::size));
    JavaRDD<Block> survivors = buckets.shuffle(List.of(bytes.over(packed, Block::streamBytes)));
    // Asking for one bucket has Spark write them all, after which their size is known.
    run.step(
        "Filtering input " + (next + 1),
        () -> survivors.mapPartitions(blocks -> List.of(0).iterator()).first());
    prefilter.narrow(KeyBlocks.unpack(survivors), rows.value(), bytes.value());
    List<JavaRDD<Block>> others =
        IntStream.range(0, prefilter.sides().size())
            .filter(side -> side != next)
            .mapToObj(side -> buckets.pack(side, prefilter.keysOf(side)))
            .toList();
    return buckets.settle(survivors, buckets.shuffle(others));
  }

  private static Buckets buckets(Job job, Selection selection, long bytes) {
    var buckets = new Buckets(job.run(), job.plan(bytes), selection);
    job.whenComputed(() -> job.report().buckets = buckets.figures());
    return buckets;
  }
}
