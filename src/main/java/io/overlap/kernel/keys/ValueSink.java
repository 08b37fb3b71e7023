package io.overlap.kernel.keys;

import io.overlap.kernel.roaring.RoaringContainer;

/** Takes values as lists or as bits. It keeps no reference to what it is given. */
public interface ValueSink {
  void add(ValueBatch values);

  /** Takes the values of the {@link RoaringContainer} with {@code key}, as its words. */
  void addContainer(long key, long[] words);

  /** Flushes whatever is buffered. */
  void finish();
}
