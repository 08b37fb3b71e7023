package io.overlap.kernel.keys;

import java.io.Serializable;

/** A family of 64-bit hashes, one per seed. These hashes are never stored, so they may change. */
@FunctionalInterface
public interface KeyHash extends Serializable {
  /** The hash of buckets, sets and the filters that last for one job. */
  KeyHash FAST = new QuickHash();

  /** For keys that are 16 random bytes already. */
  KeyHash OF_DIGESTS = QuickHash::ofDigests;

  void hash(KeyBatch keys, long seed, long[] hashes);

  /** Spreads the low 32 bits of a hash evenly over {@code [0, count)}, with no division. */
  static int bucketOf(long hash, int count) {
    return (int) (((hash & 0xFFFFFFFFL) * count) >>> 32);
  }
}
