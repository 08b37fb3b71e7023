package io.overlap.engine.bloom;

import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.model.FilterInfo;
import io.overlap.spark.Run;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** A filter that was built earlier, and whose shards any task can read. */
public interface SavedShards extends Serializable {
  FilterShape shape();

  FilterInfo info();

  FilterShard readShard(int index) throws IOException;

  /** The saved filter as a {@link ShardedFilter}, in which a task reads each shard. */
  default ShardedFilter shards(Run run) {
    FilterRoom.of(run).requireShardsFit(shape(), 1);
    return ShardedFilter.of(run, shape(), info().exceptions() > 0, this::readShard);
  }

  /** Every shard in order, read by this process. They take {@link #memoryBytes}. */
  default List<FilterShard> readAll() throws IOException {
    List<FilterShard> shards = new ArrayList<>();
    for (int index = 0; index < shape().shards(); index++) {
      shards.add(readShard(index));
    }
    return shards;
  }

  default long memoryBytes() {
    return shape().bytes() + info().exceptions() * FilterExceptions.ENTRY_WORDS * Long.BYTES;
  }

  default boolean fitsBroadcast(Run run) {
    return memoryBytes() <= FilterRoom.of(run).broadcastBytes();
  }

  /** The filter broadcast where it fits, and otherwise its {@link #shards}. */
  default DistributedFilter.Stored forProbing(Run run) {
    if (!fitsBroadcast(run)) {
      return shards(run);
    }
    return run.step("Loading the filter", () -> BroadcastFilter.of(run, readAll()));
  }
}
