package io.overlap.kernel.filter;

import java.util.function.LongUnaryOperator;

/** Bloom's filter. Bit {@code i} is bit {@code i % 64} of word {@code i / 64}. */
final class ClassicShard extends FilterShard {
  private static final long serialVersionUID = 1L;

  ClassicShard(FilterShape shape, int index, PagedWords words) {
    super(shape, index, words);
  }

  static boolean mightContain(FilterShape shape, long hash, LongUnaryOperator wordAt) {
    for (int round = 0; round < shape.hashes(); round++) {
      long bit = shape.cellOf(hash, round);
      if ((wordAt.applyAsLong(bit >>> 6) & (1L << bit)) == 0) {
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
        loaded[i] = ~words.get(loaded[i] >>> 6) & (1L << loaded[i]);
      }
      candidates = keepZeros(loaded, candidates, hits);
    }
    return candidates;
  }

  @Override
  boolean raiseCells(long hash) {
    boolean changed = false;
    for (int round = 0; round < shape.hashes(); round++) {
      long bit = shape.cellOf(hash, round);
      changed |= words.orAtomically(bit >>> 6, 1L << bit);
    }
    return changed;
  }

  @Override
  void raiseCells(long[] hashes, int count, long[] loaded) {
    for (int round = 0; round < shape.hashes(); round++) {
      for (int i = 0; i < count; i++) {
        loaded[i] = shape.cellOf(hashes[i], round);
      }
      for (int i = 0; i < count; i++) {
        long bit = loaded[i];
        words.pageOf(bit >>> 6)[PagedWords.offsetOf(bit >>> 6)] |= 1L << bit;
      }
    }
  }

  @Override
  public FilterFill fill() {
    long usedBits = 0;
    for (long at = 0; at < words.length(); at++) {
      usedBits += Long.bitCount(words.get(at));
    }
    return new FilterFill(
        usedBits, 0, StrictMath.pow((double) usedBits / shape.shardCells(), shape.hashes()));
  }
}
