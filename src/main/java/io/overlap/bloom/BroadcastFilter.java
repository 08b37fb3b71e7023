package io.overlap.bloom;

import io.overlap.kernel.FilterProbe;
import io.overlap.kernel.FilterShape;
import io.overlap.kernel.FilterShard;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RowBatch;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** A filter of which every executor holds one copy, so that keys are probed where they are read. */
public final class BroadcastFilter implements JobFilter, Serializable {
  private static final long serialVersionUID = 1L;

  private final Broadcast<FilterShard[]> shards;

  private BroadcastFilter(Broadcast<FilterShard[]> shards) {
    this.shards = shards;
  }

  /** Broadcasts all shards of a filter, given in order. */
  public static BroadcastFilter of(Run run, List<FilterShard> shards) {
    return new BroadcastFilter(run.broadcast(shards.toArray(FilterShard[]::new)));
  }

  /** Reads {@code keys} now. The shape must be within {@link FilterRoom#broadcastBytes}. */
  public static List<FilterShard> collect(Run run, JavaRDD<KeyBatch> keys, FilterShape shape) {
    return PartialFilters.canBuild(shape, FilterRoom.of(run))
        ? List.of(PartialFilters.collect(run, keys, shape))
        : ShardedFilter.build(run, keys, shape).shards().collect();
  }

  /** A probe for the calling task. */
  public FilterProbe newProbe() {
    return new FilterProbe(List.of(shards.value()));
  }

  /** The {@code rows}, each key's state 1 if it passes all {@code filters} and else 0. */
  public static JavaRDD<RowBatch> mark(JavaRDD<RowBatch> rows, BroadcastFilter[] filters) {
    return rows.mapPartitions(
        batches -> {
          List<FilterProbe> probes = Stream.of(filters).map(BroadcastFilter::newProbe).toList();
          return Tasks.iterate(() -> batches.hasNext() ? mark(batches.next(), probes) : null);
        });
  }

  private static RowBatch mark(RowBatch batch, List<FilterProbe> probes) {
    KeyBatch keys = batch.keys();
    int[] passed = new int[keys.size()];
    for (FilterProbe probe : probes) {
      for (int n = probe.probe(keys) - 1; n >= 0; n--) {
        passed[probe.hit(n)]++;
      }
    }
    for (int i = 0; i < keys.size(); i++) {
      keys.setState(i, passed[i] == probes.size() ? 1 : 0);
    }
    return batch;
  }

  @Override
  public JavaRDD<KeyBatch> select(JavaRDD<KeyBatch> keys, Keep keep, @Nullable KeyTally tally) {
    return keys.mapPartitions(batches -> keep.of(batches, newProbe(), tally));
  }
}
