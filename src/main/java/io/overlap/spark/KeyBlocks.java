package io.overlap.spark;

import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.KeyHash;
import io.overlap.kernel.KeyPacker;
import io.overlap.kernel.KeyUnpacker;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Turns batches of keys, which are reused, into blocks that Spark can shuffle or keep, and back.
 */
public final class KeyBlocks {

  private KeyBlocks() {}

  /** Chooses each key's bucket from the key alone. Every task has its own copy. */
  @FunctionalInterface
  public interface Router extends Serializable {
    void route(KeyBatch keys, int[] buckets);
  }

  public static Router byHash(KeyHash keyHash, long seed, int bucketCount) {
    long[] hashes = new long[KeyBatch.CAPACITY];
    return (keys, buckets) -> {
      keyHash.hash(keys, seed, hashes);
      for (int i = 0; i < keys.size(); i++) {
        buckets[i] = KeyHash.bucketOf(hashes[i], bucketCount);
      }
    };
  }

  /**
   * Packs keys by bucket, for {@link BlockShuffle}. They come out with {@code tag} as their state,
   * or with their own under {@link KeyPacker#OWN_STATES}. A task's buffers take at most an eighth
   * of its memory, however many buckets there are.
   */
  public static JavaRDD<Block> pack(
      Run run, JavaRDD<KeyBatch> keys, int tag, int buckets, Router router) {
    long bufferBytes = run.capacity().blockBufferBytes();
    return keys.mapPartitions(
        batches -> Tasks.iterate(new Packing(batches, tag, buckets, router, bufferBytes)));
  }

  /** Packs each partition's keys in their order, with their states. */
  public static JavaRDD<Block> pack(Run run, JavaRDD<KeyBatch> keys) {
    return pack(run, keys, KeyPacker.OWN_STATES, 1, (batch, allZero) -> {});
  }

  public static JavaRDD<KeyBatch> unpack(JavaRDD<Block> blocks) {
    return blocks.mapPartitions(partition -> Tasks.iterate(new KeyUnpacker(partition)::next));
  }

  private static final class Packing implements Tasks.Producer<Block> {
    private final Iterator<KeyBatch> batches;
    private final Router router;
    private final TaskMemory memory;
    private final KeyPacker packer;
    private final int[] buckets = new int[KeyBatch.CAPACITY];
    private final Queue<Block> full = new ArrayDeque<>();

    Packing(Iterator<KeyBatch> batches, int tag, int bucketCount, Router router, long bufferBytes) {
      this.batches = batches;
      this.router = router;
      memory = TaskMemory.open(bufferBytes);
      while (bufferBytes > 0
          && !memory.tryReserve(KeyPacker.memoryBytes(bucketCount, bufferBytes))) {
        bufferBytes /= 2;
      }
      packer = new KeyPacker(bucketCount, bufferBytes, tag);
    }

    @Override
    public @Nullable Block next() {
      while (full.isEmpty() && batches.hasNext()) {
        KeyBatch keys = batches.next();
        router.route(keys, buckets);
        packer.add(keys, buckets, full::add);
      }
      Block block = full.isEmpty() ? packer.flushNext() : full.remove();
      if (block == null) {
        memory.close();
      }
      return block;
    }
  }
}
