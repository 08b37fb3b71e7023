package io.overlap.kernel.filter;

import io.overlap.kernel.keys.KeyBatch;
import java.util.List;

/** Tests batches of keys against a filter, on one thread. */
public final class FilterProbe {
  private final FilterShape shape;
  private final FilterShard[] shards;
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final long[] loaded = new long[KeyBatch.CAPACITY];
  private final int[] hits = new int[KeyBatch.CAPACITY];

  /** Takes every shard of a filter in order, or the one to which all keys will belong. */
  public FilterProbe(List<FilterShard> shards) {
    this.shards = shards.toArray(FilterShard[]::new);
    shape = this.shards[0].shape();
  }

  /** Finds the keys that may be members, and returns how many; {@link #hit} tells which. */
  public int probe(KeyBatch keys) {
    shape.hash(keys, hashes);
    boolean cellsDecide = shards.length == 1 && shards[0].exceptions().isEmpty();
    return cellsDecide ? shards[0].cellsPass(hashes, keys.size(), hits, loaded) : probeEach(keys);
  }

  /** The index in the last batch of its {@code n}th possible member; indexes ascend. */
  public int hit(int n) {
    return hits[n];
  }

  /** After a {@code retain}, starts with the hashes of the keys that were dropped. */
  public long[] droppedHashes() {
    return hashes;
  }

  /** Drops the keys that are certainly not members. */
  public void retainPossible(KeyBatch keys) {
    int count = probe(keys);
    for (int i = 0; i < count; i++) {
      keys.move(hits[i], i);
    }
    for (int i = count - 1, end = keys.size(); i >= 0; i--) {
      hashes[hits[i]] = hashes[--end];
    }
    keys.truncate(count);
  }

  /** Drops the keys that may be members. */
  public void retainAbsent(KeyBatch keys) {
    int count = probe(keys);
    int nextHit = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (nextHit < count && hits[nextHit] == i) {
        hashes[nextHit++] = hashes[i];
      } else {
        keys.move(i, i - nextHit);
      }
    }
    keys.truncate(keys.size() - count);
  }

  private int probeEach(KeyBatch keys) {
    int count = 0;
    for (int i = 0; i < keys.size(); i++) {
      FilterShard shard = shards[shards.length == 1 ? 0 : shape.shardOf(hashes[i])];
      if (shard.cellsPass(hashes[i])
          && !shard
              .exceptions()
              .contains(hashes[i], keys.bytes(), keys.offset(i), keys.length(i))) {
        hits[count++] = i;
      }
    }
    return count;
  }
}
