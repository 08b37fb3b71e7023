package io.overlap.buckets;

import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.MemoryBudget;
import io.overlap.kernel.RowBatch;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Run;
import io.overlap.spark.TaskMemory;
import io.overlap.spark.Tasks;
import io.overlap.spark.Total;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;

/** The keys that rows are matched against, computed once and kept on the executors' disks. */
public final class Members {
  // An entry's header, and its share of a table that is a quarter full while its forerunner lives.
  private static final int SET_BYTES_PER_KEY = 8 + 48;
  // Every task builds the set anew, which must stay cheap beside reading its split.
  private static final long MAX_BROADCAST_SET_BYTES = 64 << 20;

  private final Run run;
  private final JavaRDD<Block> blocks;
  private final long count;
  private final long bytes;

  /** Computes {@code keys}, which may repeat. */
  public Members(Run run, JavaRDD<KeyBatch> keys) {
    this.run = run;
    var counted = new Total(run);
    blocks = run.keep(KeyBlocks.pack(run, counted.over(keys, KeyBatch::size)));
    bytes = blocks.map(Block::streamBytes).fold(0L, Long::sum);
    count = counted.value();
  }

  /** The largest set that is broadcast where a task has {@code budgetBytes}. */
  public static long broadcastLimitBytes(long budgetBytes) {
    return Math.min(MAX_BROADCAST_SET_BYTES, budgetBytes / 2);
  }

  public JavaRDD<KeyBatch> keys() {
    return KeyBlocks.unpack(blocks);
  }

  public long count() {
    return count;
  }

  /** About the most that a set of them takes. */
  public long setBytes() {
    return bytes + count * SET_BYTES_PER_KEY;
  }

  /**
   * The {@code rows}, each key's state 1 if it is a member and else 0. Only for members within
   * {@link #broadcastLimitBytes}, which pass through the driver.
   */
  public JavaRDD<RowBatch> markByBroadcast(JavaRDD<RowBatch> rows) {
    Broadcast<Block[]> all = run.broadcast(blocks.collect().toArray(Block[]::new));
    long seed = run.hashSeed();
    return rows.mapPartitions(batches -> mark(batches, all.value(), seed));
  }

  private static Iterator<RowBatch> mark(Iterator<RowBatch> batches, Block[] all, long seed) {
    var budget = new Insistent(TaskMemory.open(Long.MAX_VALUE));
    var members = new MemberSet(Arrays.asList(all).iterator(), seed, budget);
    members.loadNext();
    return Tasks.iterate(
        () -> {
          if (!batches.hasNext()) {
            members.close();
            return null;
          }
          RowBatch batch = batches.next();
          boolean[] found = members.find(batch.keys());
          for (int i = 0; i < batch.size(); i++) {
            batch.keys().setState(i, found[i] ? 1 : 0);
          }
          return batch;
        });
  }

  /** Accounts for memory that was planned for, and takes it even while Spark has none to grant. */
  private record Insistent(MemoryBudget account) implements MemoryBudget {
    @Override
    public long limitBytes() {
      return account.limitBytes();
    }

    @Override
    public boolean tryReserve(long bytes) {
      account.reserve(bytes);
      return true;
    }

    @Override
    public void reserve(long bytes) {
      account.reserve(bytes);
    }

    @Override
    public void release(long bytes) {
      account.release(bytes);
    }
  }
}
