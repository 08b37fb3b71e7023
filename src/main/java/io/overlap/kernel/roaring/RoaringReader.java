package io.overlap.kernel.roaring;

import io.overlap.model.RoaringFormat;
import java.io.IOException;

/**
 * Walks the containers of a saved set in stored order, checking what it reads. A container's values
 * are read only on request.
 *
 * <p>A 32-bit file is one bitmap. A 64-bit file is a long count of buckets, each an int of upper
 * bits and a bitmap, in unsigned order. A container's key is its values shifted right by 16 with
 * their sign, so negative keys are stored last.
 */
final class RoaringReader {
  private final RoaringInput input;
  private final boolean wide;
  private final RoaringDirectory directory = new RoaringDirectory();
  private final RoaringContainer container = new RoaringContainer();
  private long bucketPosition = -1;
  private long nextBucketPosition;
  private long bucketsRead;
  private int upperBits;
  private int index;

  RoaringReader(RoaringInput input) {
    this.input = input;
    this.wide = input.format() == RoaringFormat.ROARING64;
    this.nextBucketPosition = wide ? Long.BYTES : 0;
  }

  /** The number of buckets that the file claims. Refuses a file of another kind. */
  long declaredBuckets() throws IOException {
    long buckets = wide ? input.at(0, Long.BYTES).getLong() : 1;
    int cookieAt = wide ? Long.BYTES + Integer.BYTES : 0;
    boolean plausible = buckets >= 0 && buckets <= 1L << Integer.SIZE;
    if (!plausible || (buckets > 0 && !RoaringDirectory.isCookie(input.at(cookieAt, 4).getInt()))) {
      throw input.unrecognised();
    }
    return buckets;
  }

  /** Moves to the next container, or returns false after the last. */
  boolean next() throws IOException {
    index++;
    while (index >= directory.size()) {
      if (nextBucketPosition == input.length()) {
        return false;
      }
      if (!wide && bucketPosition >= 0) {
        throw input.damaged("there is more data after its end at byte " + nextBucketPosition);
      }
      int previous = upperBits;
      boolean hasPrevious = bucketPosition >= 0;
      readBucket(nextBucketPosition);
      if (hasPrevious && Integer.compareUnsigned(upperBits, previous) <= 0) {
        throw input.damaged("the bucket at byte " + bucketPosition + " is out of order");
      }
    }
    return true;
  }

  /**
   * Moves to the first container that is stored at or after {@code key}, searching from the bucket
   * at {@code position}. Returns false if there is none.
   */
  boolean seek(long position, long key) throws IOException {
    if (position != bucketPosition) {
      readBucket(position);
    }
    int wantedUpperBits = (int) (key >> 16);
    while (Integer.compareUnsigned(upperBits, wantedUpperBits) < 0) {
      index = directory.size();
      if (!next()) {
        return false;
      }
    }
    index = (upperBits == wantedUpperBits ? directory.ceiling((char) key) : 0) - 1;
    return next();
  }

  long key() {
    return (long) upperBits << 16 | directory.key(index);
  }

  int cardinality() {
    return directory.cardinality(index);
  }

  long bucketPosition() {
    return bucketPosition;
  }

  long bucketsRead() {
    return bucketsRead;
  }

  RoaringContainer container() throws IOException {
    container.read(input, bitmapPosition(), directory, index, key());
    return container;
  }

  private void readBucket(long position) throws IOException {
    upperBits = wide ? input.at(position, Integer.BYTES).getInt() : 0;
    bucketPosition = position;
    directory.read(input, bitmapPosition());
    nextBucketPosition = bitmapPosition() + directory.offset(directory.size());
    bucketsRead++;
    index = 0;
  }

  private long bitmapPosition() {
    return bucketPosition + (wide ? Integer.BYTES : 0);
  }
}
