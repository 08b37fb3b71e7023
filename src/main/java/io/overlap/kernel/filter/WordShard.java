package io.overlap.kernel.filter;

/**
 * A blocked filter whose block is one word, in which a key has four bits. A key costs one load, and
 * below about 8 bits a key it is as selective as Parquet's layout. It is never saved.
 */
final class WordShard extends FilterShard {
  static final int HASHES = 4;

  private static final long serialVersionUID = 1L;

  WordShard(FilterShape shape, int index, PagedWords words) {
    super(shape, index, words);
  }

  @Override
  public boolean cellsPass(long hash) {
    return (mask(hash) & ~words.getAcquire(wordOf(hash))) == 0;
  }

  @Override
  public int cellsPass(long[] hashes, int count, int[] hits, long[] loaded) {
    load(hashes, count, loaded);
    int passed = 0;
    for (int i = 0; i < count; i++) {
      hits[passed] = i;
      passed += Long.numberOfLeadingZeros(mask(hashes[i]) & ~loaded[i]) >>> 6;
    }
    return passed;
  }

  @Override
  boolean raiseCells(long hash) {
    return words.orAtomically(wordOf(hash), mask(hash));
  }

  @Override
  void raiseCells(long[] hashes, int count, long[] loaded) {
    load(hashes, count, loaded);
    for (int i = 0; i < count; i++) {
      long word = wordOf(hashes[i]);
      words.pageOf(word)[PagedWords.offsetOf(word)] |= mask(hashes[i]);
    }
  }

  @Override
  public FilterFill fill() {
    long usedBits = 0;
    double passingPatterns = 0;
    for (long at = 0; at < words.length(); at++) {
      int used = Long.bitCount(words.get(at));
      usedBits += used;
      passingPatterns += used * used * used * used;
    }
    return new FilterFill(usedBits, 0, passingPatterns * 0x1p-24 / words.length());
  }

  /** The fewer instructions lie between two loads, the more cache misses overlap. */
  private void load(long[] hashes, int count, long[] loaded) {
    for (int i = 0; i < count; i++) {
      loaded[i] = wordOf(hashes[i]);
    }
    words.gather(loaded, count);
  }

  private long wordOf(long hash) {
    return ((hash >>> 32) * words.length()) >>> 32;
  }

  private static long mask(long hash) {
    return (1L << hash) | (1L << (hash >>> 6)) | (1L << (hash >>> 12)) | (1L << (hash >>> 18));
  }
}
