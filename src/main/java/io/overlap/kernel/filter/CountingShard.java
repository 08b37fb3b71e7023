package io.overlap.kernel.filter;

import java.util.function.LongUnaryOperator;

/**
 * The counting filter of Fan, Cao, Almeida and Broder ("Summary Cache"), with sixteen 4-bit
 * counters to a word, the first lowest. A counter that reaches 15 is saturated and never
 * decremented, so an overflow can cost a false positive but never a false negative.
 */
final class CountingShard extends FilterShard {
  private static final long serialVersionUID = 1L;
  private static final int SATURATED = 15;
  private static final long LOW_BITS = 0x1111111111111111L;
  private static final long HIGH_BITS = 0x8888888888888888L;

  CountingShard(FilterShape shape, int index, PagedWords words) {
    super(shape, index, words);
  }

  static boolean mightContain(FilterShape shape, long hash, LongUnaryOperator wordAt) {
    for (int round = 0; round < shape.hashes(); round++) {
      long cell = shape.cellOf(hash, round);
      if (counter(wordAt.applyAsLong(cell >>> 4), cell) == 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean cellsPass(long hash) {
    return mightContain(shape, hash, words::getAcquire);
  }

  @Override
  public int cellsPass(long[] hashes, int count, int[] hits, long[] loaded) {
    int candidates = everyIndex(hits, count);
    for (int round = 0; round < shape.hashes(); round++) {
      for (int i = 0; i < candidates; i++) {
        loaded[i] = shape.cellOf(hashes[hits[i]], round);
      }
      for (int i = 0; i < candidates; i++) {
        loaded[i] = (counter(words.get(loaded[i] >>> 4), loaded[i]) - 1L) >>> 63;
      }
      candidates = keepZeros(loaded, candidates, hits);
    }
    return candidates;
  }

  @Override
  boolean raiseCells(long hash) {
    boolean anyWasZero = false;
    for (int round = 0; round < shape.hashes(); round++) {
      anyWasZero |= step(shape.cellOf(hash, round), 1) == 0;
    }
    return anyWasZero;
  }

  @Override
  void raiseCells(long[] hashes, int count, long[] loaded) {
    for (int round = 0; round < shape.hashes(); round++) {
      for (int i = 0; i < count; i++) {
        loaded[i] = shape.cellOf(hashes[i], round);
      }
      for (int i = 0; i < count; i++) {
        long cell = loaded[i];
        long word = words.get(cell >>> 4);
        words.set(cell >>> 4, word + (unit(cell) & ~saturatedCounters(word)));
      }
    }
  }

  @Override
  public void remove(long hash) {
    for (int round = 0; round < shape.hashes(); round++) {
      step(shape.cellOf(hash, round), -1);
    }
  }

  /** Where the other counter is saturated its true count is unknown, so nothing is subtracted. */
  @Override
  public void subtractInPlace(FilterShard other) {
    for (long at = 0; at < words.length(); at++) {
      long word = words.get(at);
      long taken = other.words.get(at);
      long stuck = (saturatedCounters(word) | saturatedCounters(taken)) * SATURATED;
      words.set(at, minus(word, taken & ~stuck));
    }
  }

  @Override
  public FilterFill fill() {
    long used = 0;
    long saturated = 0;
    for (long at = 0; at < words.length(); at++) {
      long word = words.get(at);
      used += 16 - Long.bitCount(saturatedCounters(~word));
      saturated += Long.bitCount(saturatedCounters(word));
    }
    return new FilterFill(
        used, saturated, StrictMath.pow((double) used / shape.shardCells(), shape.hashes()));
  }

  /** The sum of each pair of counters, stopping at 15. */
  @Override
  long unite(long word, long other) {
    long lowSums = (word & ~HIGH_BITS) + (other & ~HIGH_BITS);
    long carries = ((word & other) | ((word | other) & lowSums)) & HIGH_BITS;
    return (lowSums ^ ((word ^ other) & HIGH_BITS)) | ((carries >>> 3) * SATURATED);
  }

  /** The smaller of each pair of counters. */
  @Override
  long intersect(long word, long other) {
    return word - minus(word, other);
  }

  /** The difference of each pair of counters, stopping at 0. */
  private long minus(long word, long other) {
    return ~unite(~word, other);
  }

  /** Moves a counter by one, unless it is saturated or would go below 0; returns its old value. */
  private int step(long cell, int change) {
    while (true) {
      long word = words.getAcquire(cell >>> 4);
      int counter = counter(word, cell);
      if (counter == SATURATED
          || counter + change < 0
          || words.compareAndSet(cell >>> 4, word, word + change * unit(cell))) {
        return counter;
      }
    }
  }

  private static int counter(long word, long cell) {
    return (int) (word >>> (cell << 2)) & SATURATED;
  }

  private static long unit(long cell) {
    return 1L << (cell << 2);
  }

  /** The lowest bit of each counter that is 15. */
  private static long saturatedCounters(long word) {
    long pairs = word & (word >>> 2);
    return pairs & (pairs >>> 1) & LOW_BITS;
  }
}
