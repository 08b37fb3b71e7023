package io.overlap.engine.bloom;

import com.dynatrace.hash4j.hashing.Hasher64;
import io.overlap.engine.Pass;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.roundtrip.HashBlocks;
import io.overlap.engine.roundtrip.HashedSide;
import io.overlap.engine.roundtrip.RangeSizes;
import io.overlap.engine.roundtrip.RoundTrip;
import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterProbe;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyUnpacker;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import io.overlap.store.format.ShardWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A filter of any size, as a dataset with one shard in each partition. No process holds more than
 * the shards of its running tasks. Shards are never cached in memory: each job makes them anew from
 * files and shuffles, so tasks may change them in place, and a retry cannot count a key twice.
 */
public final class ShardedFilter implements DistributedFilter.Stored {
  private static final int ANY_STATE = 1;
  private static final int USUAL_ROW_BYTES = 32;
  private static final String BUILDING = "Shuffle the hashes of the members to the filter's shards";
  private static final String PROBING = "Shuffle the hashes of the keys to the filter's shards";

  private final Run run;
  private final FilterShape shape;
  private final JavaRDD<FilterShard> shards;
  private final boolean mayHaveExceptions;

  /** Changes a shard in place, by what was sent to it. */
  public interface Change<T> extends Serializable {
    void apply(FilterShard shard, T with);
  }

  private ShardedFilter(
      Run run, FilterShape shape, JavaRDD<FilterShard> shards, boolean mayHaveExceptions) {
    this.mayHaveExceptions = mayHaveExceptions;
    this.run = run;
    this.shape = shape;
    this.shards = shards;
  }

  /**
   * A filter of {@code members}, which is computed whenever it is used. A counting filter counts
   * each occurrence.
   */
  public static ShardedFilter of(Run run, Side members, FilterShape shape) {
    if (PartialFilters.canBuild(shape, FilterRoom.of(run))) {
      JavaRDD<FilterShard> one =
          PartialFilters.mergeInOneTask(run, "Fill copies of the filter", members, shape);
      return new ShardedFilter(run, shape, one, false);
    }
    Stage stage =
        building(new HashedSide(members, members.estimatedBytes() / USUAL_ROW_BYTES), shape);
    return of(run, shape, false, index -> FilterShard.empty(shape, index))
        .plus(Runner.of(run).once(stage).keys(members));
  }

  /**
   * A filter of {@code members} within the limit on scratch disk. If their hashes would take much
   * of it, and more than the filter does, the shards are built now in passes, and persisted.
   */
  static ShardedFilter build(Run run, Side members, FilterShape shape) {
    if (PartialFilters.canBuild(shape, FilterRoom.of(run))) {
      return of(run, members, shape);
    }
    HashedSide hashed = HashedSide.of(run, members, KeySample.rowsOf(run, members));
    var routing = new ShardRouting(shape);
    long hashBytes = routing.bytesOf(hashed.rows());
    if (hashBytes < run.scratch().roomBytes() / 2 || hashBytes <= shape.bytes()) {
      run.scratch().checkRoomFor(hashBytes, "");
      return of(run, members, shape);
    }
    Runner runner = Runner.of(run);
    List<JavaRDD<FilterShard>> built =
        runner
            .passes(
                building(hashed, shape).keeping(shape.bytes()),
                RangeSizes.of(runner, routing, List.of(hashed)))
            .keepEach("Building the filter", pass -> persistShards(pass, members, shape));
    return new ShardedFilter(run, shape, Partitions.concat(built), false);
  }

  /** The stage that sends the hashes of {@code members} to their shards. */
  public static Stage building(HashedSide members, FilterShape shape) {
    long bytes = new ShardRouting(shape).bytesOf(members.rows());
    return Stage.of(
        BUILDING,
        members.side().read(),
        Stage.Shuffle.to(Stage.Target.RANGES, bytes, shape.shards(), shape.shards()));
  }

  /** The stage in which {@code side} probes a filter of this shape. */
  public static Stage probing(Run run, Side side, FilterShape shape) {
    return RoundTrip.stage(
        PROBING, new ShardRouting(shape), List.of(KeySample.hashed(run, side)), 0);
  }

  private static JavaRDD<FilterShard> persistShards(Pass pass, Side members, FilterShape shape) {
    int from = pass.from();
    JavaRDD<KeyBatch> keys = pass.inTasks(members, members.keys());
    JavaRDD<Block> hashes =
        HashBlocks.pack(pass.run(), keys, new ShardRouting(shape), from, pass.toExclusive());
    JavaRDD<FilterShard> filled =
        pass.shuffle(hashes, pass.toExclusive() - from)
            .mapPartitionsWithIndex(
                (index, blocks) ->
                    List.of(add(emptyInTask(shape, from + index), blocks)).iterator(),
                false);
    JavaRDD<FilterShard> kept =
        pass.run().scratch().persist(filled, shard -> shard.shape().shardBytes());
    kept.foreachPartition(persisted -> {});
    return kept;
  }

  /** A filter whose shards tasks make from their numbers. */
  static ShardedFilter of(
      Run run,
      FilterShape shape,
      boolean mayHaveExceptions,
      Function<Integer, FilterShard> shardAt) {
    List<Integer> indexes = IntStream.range(0, shape.shards()).boxed().toList();
    JavaRDD<FilterShard> shards =
        run.spark()
            .parallelize(new ArrayList<>(indexes), indexes.size())
            .map(
                index -> {
                  reserve(shape);
                  return shardAt.call(index);
                });
    return new ShardedFilter(run, shape, shards, mayHaveExceptions);
  }

  static FilterShard emptyInTask(FilterShape shape, int index) {
    reserve(shape);
    return FilterShard.empty(shape, index);
  }

  private static void reserve(FilterShape shape) {
    TaskMemory.open(shape.shardBytes()).reserve(shape.shardBytes());
  }

  /** This filter with {@code keys} added. A counting filter counts each occurrence. */
  public ShardedFilter plus(JavaRDD<KeyBatch> keys) {
    return change(shuffleHashes(keys), ShardedFilter::add);
  }

  /** This counting filter with one addition taken back for each occurrence in {@code keys}. */
  public ShardedFilter minus(JavaRDD<KeyBatch> keys) {
    return change(
        shuffleHashes(keys),
        (shard, blocks) ->
            forEach(
                blocks,
                (hashes, count, start) -> Arrays.stream(hashes, 0, count).forEach(shard::remove)));
  }

  /** This filter, combined shard by shard with another of the same shape. */
  public ShardedFilter combine(ShardedFilter other, Change<FilterShard> operation) {
    // Taking a shard from its task's iterator lazily, and dropping it at once, keeps a chain of
    // combinations at two shards in memory.
    return change(other.shards, (shard, others) -> operation.apply(shard, others.next()))
        .withAnyExceptions();
  }

  /** This filter, whose only exceptions are the distinct keys {@code nonMembers}. */
  public ShardedFilter withExceptions(JavaRDD<KeyBatch> nonMembers) {
    return change(route(nonMembers), ShardedFilter::setExceptions).withAnyExceptions();
  }

  private ShardedFilter withAnyExceptions() {
    return new ShardedFilter(run, shape, shards, true);
  }

  /** Sends every key to its shard, so the result has a partition for each shard. */
  @Override
  public JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep, @Nullable KeyTally tally) {
    return shards.zipPartitions(
        route(keys),
        (shard, blocks) ->
            keep.of(
                Tasks.iterate(new KeyUnpacker(blocks)::next),
                new FilterProbe(List.of(shard.next())),
                tally));
  }

  /** Sends only each key's hash to its shard, if it can, and gets a bit back. */
  @Override
  public Side select(Side side, long bytes, Keep keep, @Nullable KeyTally tally) {
    if (takesHashesOf(side)) {
      return ask(side, keep, tally);
    }
    if (side.isRepeatable()) {
      run.scratch()
          .checkRoomFor(
              side.estimatedBytes(), " This filter needs whole keys at its shards, all at once.");
    }
    return side.filtered(bytes, keys -> select(keys, keep, tally));
  }

  @Override
  public Optional<Side> selectInPlace(Side side) {
    return takesHashesOf(side)
        ? Optional.of(ask(side.inOwnPartitions(), Keep.POSSIBLE, null))
        : Optional.empty();
  }

  // A filter with exceptions needs whole keys, since an exception can have the same hash as a
  // member.
  private boolean takesHashesOf(Side side) {
    return side.isInOrder() && !mayHaveExceptions;
  }

  private Side ask(Side side, Keep keep, @Nullable KeyTally tally) {
    RoundTrip trip =
        RoundTrip.make(
            run,
            "Probing the filter",
            PROBING,
            new ShardRouting(shape),
            List.of(HashedSide.of(run, side, KeySample.rowsOf(run, side))),
            0,
            (hashes, first) ->
                Partitions.range(shards, first, first + hashes.get(0).getNumPartitions())
                    .zipPartitions(hashes.get(0), ShardedFilter::answer));
    return keep.of(trip, 0, tally);
  }

  /** Runs a job over all shards. */
  FilterFill fill() {
    return FilterFill.ofShards(shards.map(FilterShard::fill).collect());
  }

  public JavaRDD<FilterShard> shards() {
    return shards;
  }

  private <T> ShardedFilter change(JavaRDD<T> sent, Change<Iterator<T>> change) {
    JavaRDD<FilterShard> changed =
        shards.zipPartitions(
            sent,
            (one, items) -> {
              FilterShard shard = one.next();
              change.apply(shard, items);
              return List.of(shard).iterator();
            });
    return new ShardedFilter(run, shape, changed, mayHaveExceptions);
  }

  private JavaRDD<Block> route(JavaRDD<KeyBatch> keys) {
    JavaRDD<Block> blocks =
        KeyBlocks.pack(run, keys, ANY_STATE, shape.shards(), new ShardRouting(shape).router());
    return BlockShuffle.shuffle(
        run, "Shuffle the keys to the filter's shards", blocks, shape.shards());
  }

  private JavaRDD<Block> shuffleHashes(JavaRDD<KeyBatch> keys) {
    JavaRDD<Block> hashes = HashBlocks.pack(run, keys, new ShardRouting(shape), 0, shape.shards());
    return BlockShuffle.shuffle(run, BUILDING, hashes, shape.shards());
  }

  static FilterShard add(FilterShard shard, Iterator<Block> blocks) {
    long[] loaded = new long[KeyBatch.CAPACITY];
    forEach(blocks, (hashes, count, start) -> shard.addAll(hashes, count, loaded));
    return shard;
  }

  private static void forEach(Iterator<Block> blocks, HashBlocks.Chunks chunks) {
    long[] buffer = new long[KeyBatch.CAPACITY];
    blocks.forEachRemaining(block -> HashBlocks.read(block, Long.SIZE, buffer, chunks));
  }

  // A persisted shard's block is released only once its iterator has ended.
  private static Iterator<Block> answer(Iterator<FilterShard> one, Iterator<Block> blocks) {
    FilterShard shard = one.next();
    one.forEachRemaining(none -> {});
    long[] loaded = new long[KeyBatch.CAPACITY];
    return RoundTrip.answer(
        blocks,
        shard.index(),
        Long.SIZE,
        (hashes, count, hits) -> shard.cellsPass(hashes, count, hits, loaded));
  }

  private static void setExceptions(FilterShard shard, Iterator<Block> blocks) {
    Hasher64 hasher = shard.shape().hasher();
    List<long[]> entries = new ArrayList<>();
    var unpacker = new KeyUnpacker(blocks);
    for (KeyBatch keys = unpacker.next(); keys != null; keys = unpacker.next()) {
      for (int i = 0; i < keys.size(); i++) {
        byte[] key = keys.copyOf(i);
        entries.add(FilterExceptions.entry(hasher.hashBytesToLong(key), key, 0, key.length));
      }
      ShardWriter.requireStorable(entries.size());
    }
    shard.setExceptions(FilterExceptions.ofEntries(entries));
  }
}
