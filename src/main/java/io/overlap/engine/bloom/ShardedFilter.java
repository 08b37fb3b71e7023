package io.overlap.engine.bloom;

import com.dynatrace.hash4j.hashing.Hasher64;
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
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import io.overlap.store.format.ShardWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A filter of any size, as a dataset with one shard in each partition. No process holds more than
 * the shards of its running tasks. Shards are never cached: each job makes them anew from files and
 * shuffles, so tasks may change them in place, and a retry cannot count a key twice.
 */
public final class ShardedFilter implements DistributedFilter {
  private static final int ANY_STATE = 1;

  private final Run run;
  private final FilterShape shape;
  private final JavaRDD<FilterShard> shards;

  /** Changes a shard in place, by what was sent to it. */
  public interface Change<T> extends Serializable {
    void apply(FilterShard shard, T with);
  }

  private ShardedFilter(Run run, FilterShape shape, JavaRDD<FilterShard> shards) {
    this.run = run;
    this.shape = shape;
    this.shards = shards;
  }

  /** A filter of {@code keys}. A counting filter counts each occurrence. */
  public static ShardedFilter build(Run run, JavaRDD<KeyBatch> keys, FilterShape shape) {
    if (PartialFilters.canBuild(shape, FilterRoom.of(run))) {
      return new ShardedFilter(run, shape, PartialFilters.mergeInOneTask(run, keys, shape));
    }
    return of(run, shape, index -> FilterShard.empty(shape, index)).plus(keys);
  }

  /** A filter whose shards tasks make from their numbers. */
  static ShardedFilter of(Run run, FilterShape shape, Function<Integer, FilterShard> shardAt) {
    List<Integer> indexes = IntStream.range(0, shape.shards()).boxed().toList();
    JavaRDD<FilterShard> shards =
        run.spark()
            .parallelize(new ArrayList<>(indexes), indexes.size())
            .map(
                index -> {
                  reserve(shape);
                  return shardAt.call(index);
                });
    return new ShardedFilter(run, shape, shards);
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
    return change(
        HashBlocks.shuffle(run, keys, shape),
        (shard, blocks) -> {
          long[] loaded = new long[HashBlocks.MAX_BLOCK_HASHES];
          HashBlocks.forEach(blocks, (hashes, count) -> shard.addAll(hashes, count, loaded));
        });
  }

  /** This counting filter with one addition taken back for each occurrence in {@code keys}. */
  public ShardedFilter minus(JavaRDD<KeyBatch> keys) {
    return change(
        HashBlocks.shuffle(run, keys, shape),
        (shard, blocks) ->
            HashBlocks.forEach(
                blocks,
                (hashes, count) -> {
                  for (int i = 0; i < count; i++) {
                    shard.remove(hashes[i]);
                  }
                }));
  }

  /** This filter, combined shard by shard with another of the same shape. */
  public ShardedFilter combine(ShardedFilter other, Change<FilterShard> operation) {
    // Taking a shard from its task's iterator lazily, and dropping it at once, keeps a chain of
    // combinations at two shards in memory.
    return change(other.shards, (shard, others) -> operation.apply(shard, others.next()));
  }

  /** This filter, whose only exceptions are the distinct keys {@code nonMembers}. */
  public ShardedFilter withExceptions(JavaRDD<KeyBatch> nonMembers) {
    return change(route(nonMembers), ShardedFilter::setExceptions);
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
    return new ShardedFilter(run, shape, changed);
  }

  private JavaRDD<Block> route(JavaRDD<KeyBatch> keys) {
    JavaRDD<Block> blocks = KeyBlocks.pack(run, keys, ANY_STATE, shape.shards(), router(shape));
    return BlockShuffle.shuffle(run, blocks, shape.shards());
  }

  private static KeyBlocks.Router router(FilterShape shape) {
    long[] hashes = new long[KeyBatch.CAPACITY];
    return (keys, buckets) -> {
      shape.hash(keys, hashes);
      for (int i = 0; i < keys.size(); i++) {
        buckets[i] = shape.shardOf(hashes[i]);
      }
    };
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
