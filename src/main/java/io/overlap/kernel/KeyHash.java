package io.overlap.kernel;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.io.Serializable;

/** A family of 64-bit hashes, one per seed. These hashes are never stored, so they may change. */
@FunctionalInterface
public interface KeyHash extends Serializable {
  /** Komihash 5.0. */
  KeyHash FAST =
      (keys, seed, hashes) -> {
        Hasher64 hasher = Hashing.komihash5_0(seed);
        byte[] bytes = keys.bytes();
        for (int i = 0; i < keys.size(); i++) {
          hashes[i] = hasher.hashBytesToLong(bytes, keys.offset(i), keys.length(i));
        }
      };

  void hash(KeyBatch keys, long seed, long[] hashes);

  /** Spreads the low 32 bits of a hash evenly over {@code [0, count)}, with no division. */
  static int bucketOf(long hash, int count) {
    return (int) (((hash & 0xFFFFFFFFL) * count) >>> 32);
  }
}
