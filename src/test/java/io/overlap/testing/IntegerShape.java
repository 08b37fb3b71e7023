package io.overlap.testing;

import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** The ways in which integer keys lie. Draws of one shape overlap and repeat, whatever the seed. */
public enum IntegerShape {
  DENSE,
  RANDOM_32,
  NARROW_BAND,
  AROUND_ZERO,
  RANDOM_64,
  HOT_VALUE,
  SORTED_RUNS,
  RANGE_ENDS,
  CLUSTERS;

  public long[] draw(int count, long seed) {
    var random = new SplittableRandom(seed);
    LongStream values =
        LongStream.generate(() -> valueOf(random.nextInt(count + 1), count)).limit(count);
    return (this == SORTED_RUNS ? values.sorted() : values).toArray();
  }

  private long valueOf(long id, int count) {
    long scrambled = new SplittableRandom(id).nextLong();
    return switch (this) {
      case DENSE -> id * 3;
      case RANDOM_32 -> scrambled >>> 32;
      case NARROW_BAND -> -(1L << 50) + 12_345 + id / 2;
      case AROUND_ZERO -> (id - count / 2) * 37;
      case RANDOM_64 -> scrambled;
      case HOT_VALUE -> id % 10 == 0 ? scrambled >> 35 : 77;
      case SORTED_RUNS -> (1L << 32) - count + id / 16 * 40 + id % 16;
      case RANGE_ENDS -> (id % 2 == 0 ? Long.MIN_VALUE + id / 2 : Long.MAX_VALUE - id / 2);
      case CLUSTERS -> id % 9 == 0 ? scrambled : ((id % 4 - 2) << 40) + id * 5;
    };
  }
}
