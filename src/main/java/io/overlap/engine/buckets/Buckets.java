package io.overlap.engine.buckets;

import io.overlap.engine.BucketOutcome;
import io.overlap.engine.Layout;
import io.overlap.engine.Pass;
import io.overlap.engine.Side;
import io.overlap.engine.Slices;
import io.overlap.engine.Stage;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyHash;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Report.BucketFigures;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;

/** The Spark stages of one exact operation. Nothing runs until their result is used. */
public final class Buckets {
  private final Run run;
  private final Pass pass;
  private final Layout layout;
  private final Selection selection;
  private final KeyHash keyHash;
  private final PartitionAccumulator<BucketOutcome> outcomes;

  public Buckets(Pass pass, Selection selection) {
    this(pass, selection, selection.isOfDigests() ? KeyHash.OF_DIGESTS : KeyHash.FAST);
  }

  Buckets(Pass pass, Selection selection, KeyHash keyHash) {
    this.pass = pass;
    this.selection = selection;
    this.keyHash = keyHash;
    run = pass.run();
    layout = pass.layout();
    outcomes = run.newAccumulator();
  }

  /** The stage that shuffles about {@code bytes} of the keys of {@code sides}. */
  public static Stage stage(Selection selection, List<Side> sides, long bytes) {
    Stage stage =
        Stage.of(
            nameOf(selection),
            Stage.Read.of(sides),
            Stage.Shuffle.toBuckets(bytes, Side.bytesOf(sides)));
    boolean findsRows = selection.takesGivenCounts() || selection.isOfDigests();
    return findsRows ? stage.withRowIndexes(Side.concat(sides), bytes) : stage;
  }

  private static String nameOf(Selection selection) {
    if (selection.takesGivenCounts()) {
      return "Shuffle the keys to buckets by hash with their rows' %s, and keep one for each"
          .formatted(selection.hasRanks() ? "ordering values and positions" : "positions");
    }
    if (selection.isOfDigests()) {
      return "Shuffle each row's digest to buckets with its position, and cancel the equal ones";
    }
    return selection.counts()
        ? "Combine frequent keys, shuffle the keys to buckets by hash, and count them there"
        : "Shuffle the keys to buckets by hash, and reduce each in a hash set";
  }

  /** The distinct keys of {@code sides} that the selection keeps, with their states. */
  public JavaRDD<KeyBatch> select(List<JavaRDD<KeyBatch>> sides) {
    List<JavaRDD<Block>> packed =
        IntStream.range(0, sides.size()).mapToObj(side -> pack(side, sides.get(side))).toList();
    if (selection.needsFirstSide() && packed.size() > 1) {
      return reduce(shuffle(packed.subList(0, 1)), shuffle(packed.subList(1, packed.size())));
    }
    return reduce(shuffle(packed));
  }

  /** One side's keys in blocks, each addressed to its bucket. */
  public JavaRDD<Block> pack(int side, JavaRDD<KeyBatch> keys) {
    return pack(
        run,
        selection,
        side,
        keys,
        layout.partitions(),
        KeyBlocks.byHash(keyHash, run.hashSeed(), layout.partitions()));
  }

  /** All of {@code sides} in blocks, each addressed to its slice, for their sizes. */
  public static JavaRDD<Block> packBySlice(Run run, Selection selection, List<Side> sides) {
    return Partitions.concat(
        IntStream.range(0, sides.size())
            .mapToObj(
                side ->
                    pack(
                        run,
                        selection,
                        side,
                        sides.get(side).keys(),
                        Slices.COUNT,
                        Slices.router(run)))
            .toList());
  }

  private static JavaRDD<Block> pack(
      Run run,
      Selection selection,
      int side,
      JavaRDD<KeyBatch> keys,
      int buckets,
      KeyBlocks.Router router) {
    JavaRDD<KeyBatch> sent = selection.counts() ? Combiner.over(keys, selection) : keys;
    return KeyBlocks.pack(run, sent, selection.stateOf(side), selection.layout(), buckets, router);
  }

  /** The keys of blocks that {@link #pack} made. */
  public JavaRDD<KeyBatch> unpack(JavaRDD<Block> blocks) {
    return KeyBlocks.unpack(blocks, selection.layout());
  }

  /** Moves packed sides through one shuffle, whose output can be read more than once. */
  public JavaRDD<Block> shuffle(List<JavaRDD<Block>> packed) {
    return pass.shuffle(Partitions.concat(packed));
  }

  private JavaRDD<KeyBatch> reduce(JavaRDD<Block> shuffled) {
    var task = new ReduceTask(this);
    return shuffled.mapPartitionsWithIndex(
        (bucket, blocks) -> task.reduce(bucket, blocks, Collections.emptyIterator()), false);
  }

  /**
   * Reduces two shuffles. Every key that can be kept must be among {@code candidates}, so the keys
   * of {@code others} are only looked up and take no memory.
   */
  public JavaRDD<KeyBatch> reduce(JavaRDD<Block> candidates, JavaRDD<Block> others) {
    var task = new ReduceTask(this);
    return Partitions.zip(List.of(candidates, others))
        .mapPartitionsWithIndex(
            (bucket, pair) -> {
              List<Iterator<Block>> both = pair.next();
              return task.reduce(bucket, both.get(0), both.get(1));
            },
            false);
  }

  /** How the buckets that were reduced so far went. */
  public BucketFigures figures() {
    return BucketOutcome.figures(layout.partitions(), layout.memoryBytes(), outcomes.value());
  }

  private static final class ReduceTask implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Selection selection;
    private final KeyHash keyHash;
    private final long routingSeed;
    private final long budgetBytes;
    private final long expectedBytes;
    private final PartitionAccumulator<BucketOutcome> outcomes;

    ReduceTask(Buckets of) {
      selection = of.selection;
      keyHash = of.keyHash;
      routingSeed = of.run.hashSeed();
      budgetBytes = of.layout.memoryBytes();
      expectedBytes = of.layout.partitionBytes();
      outcomes = of.outcomes;
    }

    Iterator<KeyBatch> reduce(int bucket, Iterator<Block> candidates, Iterator<Block> others)
        throws IOException {
      var reducer =
          new BucketReducer(selection, keyHash, routingSeed, TaskMemory.open(budgetBytes));
      reducer.load(candidates, others, expectedBytes);
      return Tasks.iterate(
          () -> {
            KeyBatch keys = reducer.next();
            if (keys == null) {
              outcomes.record(bucket, reducer.outcome());
            }
            return keys;
          });
    }
  }
}
