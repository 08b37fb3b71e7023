package io.overlap.engine.bloom;

import io.overlap.engine.Pass;
import io.overlap.engine.Runner;
import io.overlap.engine.Side;
import io.overlap.engine.Stage;
import io.overlap.engine.roundtrip.HashBlocks;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.PagedWords;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.FilterKind;
import io.overlap.spark.Capacity;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.TaskMemory;
import io.overlap.spark.task.Tasks;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Builds a filter of one shard with no key shuffled: tasks each fill a copy from many splits, and
 * the copies are merged piece by piece. Where a copy for each core would be far larger than the
 * keys' hashes, all cores shuffle those hashes to a few tasks that fill the copies.
 */
public final class PartialFilters implements Tasks.Producer<Block> {
  private static final int PIECE_WORDS = 8192;

  /** No task sends the driver more than this. */
  private static final long MAX_MERGED_BYTES = 8 << 20;

  /** Bounds the work that a failed task loses, where there are many more splits than cores. */
  private static final int MAX_SPLITS_PER_COPY = 64;

  /** Copies beyond this many may only take this much together, or as much as the hashes would. */
  private static final int FEW_COPIES = 16;

  private static final long MANY_COPIES_BYTES = 1L << 30;

  // A hash takes 8 bytes, and a key with its line break about 32.
  private static final int KEY_BYTES_PER_HASH_BYTE = 4;

  private final TaskMemory memory;
  private final int mergers;
  private @Nullable PagedWords words;
  private int nextPiece;

  private PartialFilters(FilterShape shape, int mergers, Consumer<FilterShard> fill) {
    this.mergers = mergers;
    memory = TaskMemory.open(shape.bytes());
    memory.reserve(shape.bytes());
    FilterShard copy = FilterShard.empty(shape, 0);
    fill.accept(copy);
    words = copy.words();
  }

  /**
   * Whether the filter is one shard that fits a task's memory, and is not a counting filter. The
   * keys of a counting filter come from tasks that need their memory for themselves.
   */
  static boolean canBuild(FilterShape shape, FilterRoom room) {
    return shape.shards() == 1
        && shape.kind() != FilterKind.COUNTING
        && shape.bytes() <= room.taskBytes();
  }

  /** The stage that fills the copies, after the one that shuffles hashes to it if there is one. */
  public static List<Stage> stages(
      Capacity capacity, long roomBytes, String name, Stage.Read read, long filterBytes) {
    int cores = capacity.cores();
    int waves = (read.mostTasks() - 1) / MAX_SPLITS_PER_COPY / cores + 1;
    long hashBytes = read.bytes() / KEY_BYTES_PER_HASH_BYTE;
    long affordable = Math.max(FEW_COPIES, Math.max(MANY_COPIES_BYTES, hashBytes) / filterBytes);
    long wanted = Math.max(1, Math.min(read.mostTasks(), (long) cores * waves));
    int copies = (int) Math.min(Math.min(wanted, affordable), Math.max(1, roomBytes / filterBytes));
    long pieces = (filterBytes - 1) / (PIECE_WORDS * Long.BYTES) + 1;
    var merging =
        Stage.Shuffle.to(
            Stage.Target.OTHER,
            copies * filterBytes,
            (int) ((filterBytes - 1) / MAX_MERGED_BYTES + 1),
            (int) Math.min(pieces, copies * filterBytes / MAX_MERGED_BYTES / 2 + 1));
    if (copies >= Math.min(cores, wanted) || hashBytes + copies * filterBytes > roomBytes / 4) {
      return List.of(Stage.of(name, read.withTasks(copies, copies), merging));
    }
    return List.of(
        Stage.of(
            "Shuffle the keys' hashes to the tasks that fill copies of a filter",
            read,
            Stage.Shuffle.to(Stage.Target.OTHER, hashBytes, copies, copies)),
        Stage.of(name, Stage.Read.ofPartitions(hashBytes, copies), merging));
  }

  /** The filter, in the one partition of the result. */
  static JavaRDD<FilterShard> mergeInOneTask(
      Run run, String name, Side members, FilterShape shape) {
    JavaRDD<Block> merged = merged(run, name, members, shape);
    JavaRDD<Block> joined =
        merged.getNumPartitions() == 1
            ? merged
            : BlockShuffle.shuffle(
                run,
                "Merge the copies of the filter",
                merged.map(piece -> new Block(0, piece.pieceIndex(), piece.bytes())),
                1);
    return joined.mapPartitions(
        pieces -> {
          FilterShard filter = ShardedFilter.emptyInTask(shape, 0);
          pieces.forEachRemaining(piece -> unite(filter, piece));
          return List.of(filter).iterator();
        });
  }

  /** The filter, on the driver. */
  static FilterShard collect(Run run, String name, Side members, FilterShape shape) {
    List<Block> merged =
        run.scratch().freeingShuffles(() -> merged(run, name, members, shape).collect());
    FilterShard filter = FilterShard.empty(shape, 0);
    merged.forEach(piece -> unite(filter, piece));
    return filter;
  }

  private static JavaRDD<Block> merged(Run run, String name, Side members, FilterShape shape) {
    run.scratch().checkRoomFor(shape.bytes(), "");
    List<Stage> stages =
        stages(run.capacity(), run.scratch().roomBytes(), name, members.read(), shape.bytes());
    Pass filling = Runner.of(run).once(stages.get(stages.size() - 1));
    int copies = filling.layout().tasks();
    int mergers = filling.layout().partitions();
    JavaRDD<Block> pieces;
    if (stages.size() == 1) {
      pieces =
          Partitions.coalesceInOrder(members.keys(), copies)
              .mapPartitions(
                  all -> Tasks.iterate(new PartialFilters(shape, mergers, copy -> add(copy, all))));
    } else {
      Pass hashing = Runner.of(run).once(stages.get(0));
      var routing = new ShardRouting(shape, copies);
      pieces =
          hashing
              .shuffle(HashBlocks.pack(run, hashing.keys(members), routing, 0, copies))
              .mapPartitions(
                  all ->
                      Tasks.iterate(
                          new PartialFilters(
                              shape, mergers, copy -> ShardedFilter.add(copy, all))));
    }
    return filling.shuffle(pieces).mapPartitions(PartialFilters::merge);
  }

  private static void add(FilterShard copy, Iterator<KeyBatch> batches) {
    long[] loaded = new long[KeyBatch.CAPACITY];
    long[] hashes = new long[KeyBatch.CAPACITY];
    while (batches.hasNext()) {
      KeyBatch keys = batches.next();
      copy.shape().hash(keys, hashes);
      copy.addAll(hashes, keys.size(), loaded);
    }
  }

  private static Iterator<Block> merge(Iterator<Block> pieces) {
    var merged = new HashMap<Integer, Block>();
    pieces.forEachRemaining(piece -> merged.merge(piece.pieceIndex(), piece, PartialFilters::or));
    return merged.values().iterator();
  }

  private static Block or(Block piece, Block other) {
    byte[] bytes = piece.bytes();
    byte[] others = other.bytes();
    for (int at = 0; at < bytes.length; at++) {
      bytes[at] |= others[at];
    }
    return piece;
  }

  private static void unite(FilterShard filter, Block piece) {
    filter.uniteWords((long) piece.pieceIndex() * PIECE_WORDS, PagedWords.view(piece.bytes()));
  }

  @Override
  public @Nullable Block next() {
    long start = (long) nextPiece * PIECE_WORDS;
    if (words == null || start >= words.length()) {
      words = null;
      memory.close();
      return null;
    }
    byte[] bytes = new byte[(int) Math.min(PIECE_WORDS, words.length() - start) * Long.BYTES];
    words.copyTo(start, PagedWords.view(bytes));
    return new Block(nextPiece % mergers, nextPiece++, bytes);
  }
}
