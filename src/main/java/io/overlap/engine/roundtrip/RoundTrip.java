package io.overlap.engine.roundtrip;

import io.overlap.engine.Pass;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Slices;
import io.overlap.engine.Stage;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * Asks a question about every key of some sides without moving a key. A first reading shuffles
 * their hashes to the tasks that own their ranges. Those send back one bit for each, in the order
 * in which they came. A later reading routes each key as the first did, and so finds its bit. That
 * needs the same keys in the same order, or the task fails.
 */
public final class RoundTrip {
  private final Run run;
  private final HashRouting routing;
  private final List<Side> sides = new ArrayList<>();
  private final int firstAnswered;
  private final int[] firstPartitions;
  private final AnswerSizes sizes;
  private List<JavaRDD<Block>> answersByPass = List.of();

  /** The tasks that own the ranges. */
  @FunctionalInterface
  public interface Owners {
    /**
     * The {@link #answer}s to the {@code hashes} of the sides that get any. Each side's hashes have
     * a partition for each range of one pass, from {@code firstRange} on.
     */
    JavaRDD<Block> answer(List<JavaRDD<Block>> hashes, int firstRange);
  }

  /** Finds the hashes whose answer is yes. */
  @FunctionalInterface
  public interface Test {
    /** Puts their indexes in {@code hits}, and returns their number. */
    int test(long[] hashes, int count, int[] hits);
  }

  /** Is shown the hashes of keys that are dropped. */
  @FunctionalInterface
  public interface Dropped extends Serializable {
    void accept(long[] hashes, int count);
  }

  /** A trip on which the sides from {@code firstAnswered} on get answers. */
  private RoundTrip(Pass all, HashRouting routing, List<HashedSide> given, int firstAnswered) {
    run = all.run();
    this.routing = routing;
    this.firstAnswered = firstAnswered;
    firstPartitions = new int[given.size() + 1];
    for (HashedSide hashed : given) {
      Side side = hashed.side();
      JavaRDD<KeyBatch> keys = all.inTasks(side, side.keys());
      int count = keys.getNumPartitions();
      firstPartitions[sides.size() + 1] = firstPartitions[sides.size()] + count;
      sides.add(
          side.derived(side.estimatedBytes(), side.rereading(), () -> keys)
              .withRead(() -> side.read().inAtMost(count)));
    }
    sizes = new AnswerSizes(run, routing, firstPartitions);
  }

  /**
   * The stage that shuffles hashes of so many {@code bits} to at least {@code least} ranges, and
   * ideally to {@code best}.
   */
  static Stage stage(
      String name, List<HashedSide> sides, int firstAnswered, int bits, int least, int best) {
    long bytes = (long) (HashedSide.rowsOf(sides) / 8.0 * bits) + 1;
    return Stage.of(
            name,
            Stage.Read.of(sides.stream().map(HashedSide::side).toList()),
            Stage.Shuffle.to(Stage.Target.RANGES, bytes, least, best))
        .withReply(
            "Shuffle a bit for each key back",
            HashedSide.rowsOf(sides.subList(firstAnswered, sides.size())) / Byte.SIZE + 1);
  }

  /** The stage that {@link #make} runs. */
  public static Stage stage(
      String name, HashRouting routing, List<HashedSide> sides, int firstAnswered) {
    return stage(name, sides, firstAnswered, routing.bits(), routing.ranges(), routing.ranges());
  }

  /**
   * Makes the trip now, in as many passes over the ranges as scratch disk demands. Only the answers
   * stay there. The sides from {@code firstAnswered} on get answers.
   */
  public static RoundTrip make(
      Run run,
      String label,
      String stageName,
      HashRouting routing,
      List<HashedSide> sides,
      int firstAnswered,
      Owners owners) {
    Runner runner = Runner.of(run);
    Stage stage = stage(stageName, routing, sides, firstAnswered);
    var trip = new RoundTrip(runner.across(stage), routing, sides, firstAnswered);
    trip.answersByPass =
        runner
            .passes(stage, RangeSizes.of(runner, routing, sides))
            .keepEach(label, pass -> run.step(label, () -> trip.ask(pass, owners)));
    return trip;
  }

  /** In an owner's task, the answers to blocks of hashes of so many {@code bits}. */
  public static Iterator<Block> answer(Iterator<Block> blocks, int range, int bits, Test test) {
    long[] buffer = new long[KeyBatch.CAPACITY];
    int[] hits = new int[KeyBatch.CAPACITY];
    return Tasks.map(
        blocks,
        block -> {
          byte[] answer = new byte[HashBlocks.HEADER_BYTES + (HashBlocks.count(block) + 7) / 8];
          System.arraycopy(block.bytes(), 0, answer, 0, HashBlocks.HEADER_BYTES);
          HashBlocks.read(
              block,
              bits,
              buffer,
              (hashes, count, start) -> {
                for (int hit = test.test(hashes, count, hits) - 1; hit >= 0; hit--) {
                  int index = start + hits[hit];
                  answer[HashBlocks.HEADER_BYTES + (index >>> 3)] |= (byte) (1 << (index & 7));
                }
              });
          return new Block(block.rowPartition(), range, answer);
        });
  }

  /** The share of the answers that are yes. */
  public double yesShare() {
    return sizes.yesShare(firstAnswered);
  }

  /**
   * The keys of one side, in their order, whose answer is {@code wanted}. Each key of a side that
   * got no answers counts as a yes.
   */
  public Side select(int index, boolean wanted, Dropped dropped) {
    Side side = sides.get(index);
    JavaRDD<KeyBatch> keys = index < firstAnswered ? side.keys() : answered(index, wanted, dropped);
    Slices slices = sizes.of(index, wanted);
    return side.derived(slices.mostBytes(), Side.Rereading.COSTLY, () -> keys)
        .withSample(() -> keys)
        .withSlices(slices);
  }

  private JavaRDD<KeyBatch> answered(int side, boolean wanted, Dropped dropped) {
    HashRouting shipped = routing;
    JavaRDD<Block> answers =
        answersByPass.stream()
            .map(all -> Partitions.range(all, firstPartitions[side], firstPartitions[side + 1]))
            .reduce((earlier, later) -> earlier.zipPartitions(later, Tasks::concat))
            .orElseThrow();
    return sides
        .get(side)
        .keys()
        .zipPartitions(
            answers,
            (batches, blocks) ->
                Tasks.iterate(new AnsweredKeys(batches, blocks, shipped, wanted, dropped)));
  }

  private JavaRDD<Block> ask(Pass pass, Owners owners) {
    List<JavaRDD<Block>> hashes = new ArrayList<>();
    for (Side side : sides) {
      int first = firstPartitions[hashes.size()];
      JavaRDD<Block> packed =
          HashBlocks.pack(run, side.keys(), routing, pass.from(), pass.toExclusive())
              .mapPartitionsWithIndex(
                  (partition, blocks) ->
                      Tasks.map(blocks, block -> block.withRowPartition(first + partition)),
                  false);
      JavaRDD<Block> shuffled = pass.shuffle(packed, pass.toExclusive() - pass.from());
      hashes.add(
          hashes.size() < firstAnswered ? sizes.overHashes(shuffled, pass.from()) : shuffled);
    }
    JavaRDD<Block> answers = sizes.overAnswers(owners.answer(hashes, pass.from()), pass.from());
    return BlockShuffle.write(pass.reply(answers, firstPartitions[sides.size()]));
  }
}
