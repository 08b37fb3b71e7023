package io.overlap.kernel;

import com.dynatrace.hash4j.hashing.Hasher64;
import java.util.List;

/** Tests batches of keys against a filter, on one thread. */
public final class FilterProbe {
  private final FilterShape shape;
  private final FilterShard[] shards;
  private final Hasher64 hasher;
  private final long[] hashes = new long[KeyBatch.CAPACITY];
  private final int[] hits = new int[KeyBatch.CAPACITY];

  /** Takes every shard of a filter in order, or the one to which all keys will belong. */
  public FilterProbe(List<FilterShard> shards) {
    this.shards = shards.toArray(FilterShard[]::new);
    shape = this.shards[0].shape();
    hasher = shape.hasher();
  }

  /** Hashes a whole batch, so that the loops that then touch a filter do nothing else. */
  public static void hash(Hasher64 hasher, KeyBatch keys, long[] hashes) {
    byte[] bytes = keys.bytes();
    for (int i = 0; i < keys.size(); i++) {
      hashes[i] = hasher.hashBytesToLong(bytes, keys.offset(i), keys.length(i));
    }
  }

  /** Finds the keys that may be members, and returns how many; {@link #hit} tells which. */
  public int probe(KeyBatch keys) {
    hash(hasher, keys, hashes);
    boolean cellsDecide = shards.length == 1 && shards[0].exceptions().isEmpty();
    return cellsDecide ? shards[0].cellsPass(hashes, keys.size(), hits) : probeEach(keys);
  }

  /** The place in the last batch of its {@code n}th possible member, in rising order. */
  public int hit(int n) {
    return hits[n];
  }

  /** The hashes of all keys of the last batch, by their places before any was dropped. */
  public long[] hashes() {
    return hashes;
  }

  /** Drops the keys that are certainly not members. */
  public void retainPossible(KeyBatch keys) {
    int count = probe(keys);
    for (int i = 0; i < count; i++) {
      keys.move(hits[i], i);
    }
    keys.truncate(count);
  }

  /** Drops the keys that may be members. */
  public void retainAbsent(KeyBatch keys) {
    int count = probe(keys);
    int nextHit = 0;
    for (int i = 0; i < keys.size(); i++) {
      if (nextHit < count && hits[nextHit] == i) {
        nextHit++;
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
