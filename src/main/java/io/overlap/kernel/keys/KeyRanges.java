package io.overlap.kernel.keys;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** Divides all keys into ranges in the order of their bytes, by the keys at which ranges start. */
public final class KeyRanges implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[][] starts;
  private final long[] prefixes;

  /** {@code starts} are in order. Range 0 lies before the first. */
  public KeyRanges(List<byte[]> starts) {
    this.starts = starts.toArray(byte[][]::new);
    prefixes = starts.stream().mapToLong(key -> Words.prefix(key, 0, key.length) >>> 1).toArray();
  }

  public int count() {
    return starts.length + 1;
  }

  /** Puts the range of key {@code i} in {@code ranges[i]}. */
  public void find(KeyBatch keys, int[] ranges) {
    for (int i = 0; i < keys.size(); i++) {
      int offset = keys.offset(i);
      int end = offset + keys.length(i);
      long prefix = Words.prefix(keys.bytes(), offset, end) >>> 1;
      int below = countBelow(prefix);
      boolean ties = below < prefixes.length && prefixes[below] == prefix;
      ranges[i] = ties ? countUpTo(keys.bytes(), offset, end, below) : below;
    }
  }

  // A binary search with no branch to mispredict. Prefixes have 63 bits, so a difference cannot
  // overflow.
  private int countBelow(long prefix) {
    int base = 0;
    for (int left = prefixes.length; left > 0; left >>>= 1) {
      int isBelow = (int) ((prefixes[base + (left - 1) / 2] - prefix) >> 63);
      base += isBelow & ((left + 1) / 2);
    }
    return base;
  }

  private int countUpTo(byte[] bytes, int offset, int endExclusive, int atLeast) {
    int low = atLeast;
    for (int high = starts.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (Arrays.compareUnsigned(
              starts[middle], 0, starts[middle].length, bytes, offset, endExclusive)
          <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
