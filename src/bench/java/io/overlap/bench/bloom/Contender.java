package io.overlap.bench.bloom;

import com.google.common.hash.Funnels;
import io.overlap.model.FilterOptions;
import io.overlap.store.BloomFilter;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An empty filter of some library, seen through its calls for one key of bytes. */
record Contender(Consumer<byte[]> add, Predicate<byte[]> mightContain) {
  static Contender overlap(FilterOptions options) {
    BloomFilter filter = BloomFilter.create(options);
    return new Contender(filter::add, filter::mightContain);
  }

  static Contender spark(long keys, double fpp) {
    var filter = org.apache.spark.util.sketch.BloomFilter.create(keys, fpp);
    return new Contender(filter::putBinary, filter::mightContainBinary);
  }

  static Contender guava(long keys, double fpp) {
    var filter = com.google.common.hash.BloomFilter.create(Funnels.byteArrayFunnel(), keys, fpp);
    return new Contender(filter::put, filter::mightContain);
  }

  static Contender textbook(long bits) {
    var filter = new TextbookFilter(Math.toIntExact(bits));
    return new Contender(filter::add, filter::mightContain);
  }
}
