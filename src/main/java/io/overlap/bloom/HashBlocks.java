package io.overlap.bloom;

import io.overlap.kernel.Block;
import io.overlap.kernel.FilterShape;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.PagedWords;
import io.overlap.spark.BlockShuffle;
import io.overlap.spark.Run;
import io.overlap.spark.TaskMemory;
import io.overlap.spark.Tasks;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.function.ObjIntConsumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Sends the hashes of keys to their shards: eight bytes a key, whatever its length. */
final class HashBlocks implements Tasks.Producer<Block> {
  static final int MAX_BLOCK_HASHES = KeyBatch.CAPACITY;

  private final Iterator<KeyBatch> batches;
  private final FilterShape shape;
  private final int blockHashes;
  private final long[] openBlocks;
  private final int[] filled;
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final Queue<Block> full = new ArrayDeque<>();
  private int nextToFlush;

  private HashBlocks(Iterator<KeyBatch> batches, FilterShape shape, long bufferBytes) {
    this.batches = batches;
    this.shape = shape;
    blockHashes =
        (int) Math.max(1, Math.min(MAX_BLOCK_HASHES, bufferBytes / Long.BYTES / shape.shards()));
    TaskMemory.open(bufferBytes).reserve((long) blockHashes * shape.shards() * Long.BYTES);
    openBlocks = new long[blockHashes * shape.shards()];
    filled = new int[shape.shards()];
  }

  /** A partition for each shard. */
  static JavaRDD<Block> shuffle(Run run, JavaRDD<KeyBatch> keys, FilterShape shape) {
    long bufferBytes = run.capacity().blockBufferBytes();
    JavaRDD<Block> blocks =
        keys.mapPartitions(batches -> Tasks.iterate(new HashBlocks(batches, shape, bufferBytes)));
    return BlockShuffle.shuffle(run, blocks, shape.shards());
  }

  /** Hands over each block as an array of hashes and their number. */
  static void forEach(Iterator<Block> blocks, ObjIntConsumer<long[]> action) {
    long[] hashes = new long[MAX_BLOCK_HASHES];
    while (blocks.hasNext()) {
      LongBuffer block = PagedWords.view(blocks.next().bytes());
      int count = block.remaining();
      block.get(hashes, 0, count);
      action.accept(hashes, count);
    }
  }

  @Override
  public @Nullable Block next() {
    while (full.isEmpty() && batches.hasNext()) {
      add(batches.next());
    }
    for (; full.isEmpty() && nextToFlush < filled.length; nextToFlush++) {
      if (filled[nextToFlush] > 0) {
        flush(nextToFlush);
      }
    }
    return full.poll();
  }

  private void add(KeyBatch keys) {
    shape.hash(keys, hashes);
    for (int i = 0; i < keys.size(); i++) {
      int shard = shape.shardOf(hashes[i]);
      openBlocks[shard * blockHashes + filled[shard]++] = hashes[i];
      if (filled[shard] == blockHashes) {
        flush(shard);
      }
    }
  }

  private void flush(int shard) {
    byte[] bytes = new byte[filled[shard] * Long.BYTES];
    PagedWords.view(bytes).put(openBlocks, shard * blockHashes, filled[shard]);
    filled[shard] = 0;
    full.add(new Block(shard, 0, bytes));
  }
}
