package io.overlap.engine.bloom;

import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.PagedWords;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.BlockShuffle;
import io.overlap.spark.shuffle.Packing;
import java.nio.LongBuffer;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.apache.spark.api.java.JavaRDD;

/** Sends the hashes of keys to their shards: eight bytes a key, whatever its length. */
final class HashBlocks implements Packing.Packer<KeyBatch> {
  static final int MAX_BLOCK_HASHES = KeyBatch.CAPACITY;

  private final Consumer<Block> out;
  private final FilterShape shape;
  private final int blockHashes;
  private final long[] openBlocks;
  private final int[] filled;
  private final long[] hashes = new long[KeyBatch.CAPACITY];

  private int nextToFlush;

  private HashBlocks(FilterShape shape, long bufferBytes, Consumer<Block> out) {
    this.out = out;
    this.shape = shape;
    blockHashes =
        (int) Math.max(1, Math.min(MAX_BLOCK_HASHES, bufferBytes / Long.BYTES / shape.shards()));

    openBlocks = new long[blockHashes * shape.shards()];
    filled = new int[shape.shards()];
  }

  /** A partition for each shard. */
  static JavaRDD<Block> shuffle(Run run, JavaRDD<KeyBatch> keys, FilterShape shape) {
    long wantedBytes =
        Math.min(
            run.capacity().blockBufferBytes(),
            (long) MAX_BLOCK_HASHES * Long.BYTES * shape.shards());
    JavaRDD<Block> blocks =
        Packing.pack(
            keys, wantedBytes, (bufferBytes, out) -> new HashBlocks(shape, bufferBytes, out));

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
  public boolean flush() {
    if (filled[nextToFlush] > 0) {
      flush(nextToFlush);
    }
    return ++nextToFlush < filled.length;
  }

  @Override
  public void add(KeyBatch keys) {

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
    out.accept(new Block(shard, bytes));
  }
}
