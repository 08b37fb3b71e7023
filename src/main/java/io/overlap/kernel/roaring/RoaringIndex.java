package io.overlap.kernel.roaring;

import io.overlap.model.BitmapInfo;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.OptionalLong;

/**
 * A sparse index of bounded size for seeking in a saved set, with entries (marks) about equally
 * many values apart. Making one reads and checks every header of the file, but not the containers.
 */
public final class RoaringIndex implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_MARKS = 2048;

  /** The fixed cost of reading a container, in values. */
  private static final int CONTAINER_WEIGHT = 8;

  // Mark i, in stored order, is the container keys[i] in the bucket that starts at positions[i].
  private long[] keys = new long[MAX_MARKS];
  private long[] positions = new long[MAX_MARKS];
  private int marks;
  private long count;
  private long containers;
  private boolean hasNegatives;

  private RoaringIndex() {}

  public static RoaringIndex of(RoaringInput input) throws IOException {
    var index = new RoaringIndex();
    var reader = new RoaringReader(input);
    long declared = reader.declaredBuckets();
    if (declared == 0 && input.length() > Long.BYTES) {
      throw input.damaged("there is more data after its end at byte " + Long.BYTES);
    }
    index.mark(reader);
    if (reader.bucketsRead() != declared) {
      throw input.damaged("it claims " + declared + " buckets but has " + reader.bucketsRead());
    }
    return index;
  }

  /** Reads and checks every container of a file. */
  public BitmapInfo describe(RoaringInput input) throws IOException {
    long minimum = Long.MAX_VALUE;
    long maximum = Long.MIN_VALUE;
    for (var reader = new RoaringReader(input); reader.next(); ) {
      RoaringContainer container = reader.container();
      minimum = Math.min(minimum, container.minimum());
      maximum = Math.max(maximum, container.maximum());
    }
    return new BitmapInfo(
        input.format(),
        count,
        count == 0 ? OptionalLong.empty() : OptionalLong.of(minimum),
        count == 0 ? OptionalLong.empty() : OptionalLong.of(maximum),
        input.length());
  }

  /** The number of values in the set. */
  public long count() {
    return count;
  }

  public boolean hasNegatives() {
    return hasNegatives;
  }

  /** The ascending keys of containers that cut the set into pieces of about equal work. */
  public long[] markedKeys() {
    return Arrays.stream(keys).sorted().toArray();
  }

  /** Where to start looking for {@code key}: the position of a bucket, or -1 in an empty set. */
  long positionBefore(long key) {
    int low = 0;
    int high = marks - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (Long.compareUnsigned(keys[middle], key) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return marks == 0 ? -1 : positions[low];
  }

  private void mark(RoaringReader reader) throws IOException {
    long interval = 1024;
    long sinceMark = interval;
    while (reader.next()) {
      if (sinceMark >= interval) {
        if (marks == MAX_MARKS) {
          dropEveryOtherMark();
          interval = 2 * (count + CONTAINER_WEIGHT * containers) / MAX_MARKS;
        }
        keys[marks] = reader.key();
        positions[marks++] = reader.bucketPosition();
        sinceMark = 0;
      }
      count += reader.cardinality();
      containers++;
      hasNegatives |= reader.key() < 0;
      sinceMark += reader.cardinality() + CONTAINER_WEIGHT;
    }
    keys = Arrays.copyOf(keys, marks);
    positions = Arrays.copyOf(positions, marks);
  }

  private void dropEveryOtherMark() {
    marks /= 2;
    for (int i = 0; i < marks; i++) {
      keys[i] = keys[2 * i];
      positions[i] = positions[2 * i];
    }
  }
}
