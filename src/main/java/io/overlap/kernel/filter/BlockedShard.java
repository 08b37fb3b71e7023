package io.overlap.kernel.filter;

import java.util.function.LongUnaryOperator;

/**
 * The split-block filter of Parquet's BloomFilter.md. A block is eight 32-bit lanes, held here two
 * to a word with the earlier lane low, and a key sets one bit in each lane of one block.
 */
final class BlockedShard extends FilterShard {
  private static final long serialVersionUID = 1L;
  private static final int BLOCK_WORDS = 4;

  /** How many keys' blocks are prefetched at once: 8 to 16 KiB, which fits the L1 cache. */
  private static final int GROUP = 128;

  private final long firstBlock;

  BlockedShard(FilterShape shape, int index, PagedWords words) {
    super(shape, index, words);
    firstBlock = firstBlock(shape, index);
  }

  static boolean mightContain(FilterShape shape, long hash, LongUnaryOperator wordAt) {
    long start = (shape.blockOf(hash) - firstBlock(shape, shape.shardOf(hash))) * BLOCK_WORDS;
    return 0
        == ((mask0(hash) & ~wordAt.applyAsLong(start))
            | (mask1(hash) & ~wordAt.applyAsLong(start + 1))
            | (mask2(hash) & ~wordAt.applyAsLong(start + 2))
            | (mask3(hash) & ~wordAt.applyAsLong(start + 3)));
  }

  @Override
  public boolean cellsPass(long hash) {
    long start = startOf(hash);
    return 0
        == ((mask0(hash) & ~words.getAcquire(start))
            | (mask1(hash) & ~words.getAcquire(start + 1))
            | (mask2(hash) & ~words.getAcquire(start + 2))
            | (mask3(hash) & ~words.getAcquire(start + 3)));
  }

  @Override
  public int cellsPass(long[] hashes, int count, int[] hits, long[] loaded) {
    // The first word alone rules out most non-members.
    for (int i = 0; i < count; i++) {
      loaded[i] = startOf(hashes[i]);
    }
    words.gather(loaded, count);
    for (int i = 0; i < count; i++) {
      loaded[i] = mask0(hashes[i]) & ~loaded[i];
    }
    int candidates = keepZeros(loaded, everyIndex(hits, count), hits);
    // The last word may lie in the next cache line. Once it is loaded, all four are cached.
    for (int i = 0; i < candidates; i++) {
      loaded[i] = startOf(hashes[hits[i]]) + 3;
    }
    words.gather(loaded, candidates);
    for (int i = 0; i < candidates; i++) {
      loaded[i] = mask3(hashes[hits[i]]) & ~loaded[i];
    }
    candidates = keepZeros(loaded, candidates, hits);
    for (int i = 0; i < candidates; i++) {
      loaded[i] = missingInMiddleWords(hashes[hits[i]]);
    }
    return keepZeros(loaded, candidates, hits);
  }

  private long missingInMiddleWords(long hash) {
    long start = startOf(hash);
    long[] page = words.pageOf(start);
    int at = PagedWords.offsetOf(start);
    return (mask1(hash) & ~page[at + 1]) | (mask2(hash) & ~page[at + 2]);
  }

  @Override
  boolean raiseCells(long hash) {
    long start = startOf(hash);
    boolean changed = words.orAtomically(start, mask0(hash));
    changed |= words.orAtomically(start + 1, mask1(hash));
    changed |= words.orAtomically(start + 2, mask2(hash));
    changed |= words.orAtomically(start + 3, mask3(hash));
    return changed;
  }

  @Override
  void raiseCells(long[] hashes, int count, long[] loaded) {
    for (int from = 0; from < count; from += GROUP) {
      int to = Math.min(count, from + GROUP);
      fetchBlocks(hashes, from, to, loaded);
      for (int i = from; i < to; i++) {
        long hash = hashes[i];
        long start = startOf(hash);
        long[] page = words.pageOf(start);
        int at = PagedWords.offsetOf(start);
        page[at] |= mask0(hash);
        page[at + 1] |= mask1(hash);
        page[at + 2] |= mask2(hash);
        page[at + 3] |= mask3(hash);
      }
    }
  }

  /** Loads both ends of each block, as it may lie across two cache lines. */
  private void fetchBlocks(long[] hashes, int from, int to, long[] loaded) {
    for (int i = from; i < to; i++) {
      loaded[i] = startOf(hashes[i]);
    }
    for (int i = from; i < to; i++) {
      long[] page = words.pageOf(loaded[i]);
      int at = PagedWords.offsetOf(loaded[i]);
      loaded[i] = page[at] | page[at + 3];
    }
  }

  @Override
  public FilterFill fill() {
    long usedBits = 0;
    double passingPatterns = 0;
    for (long start = 0; start < words.length(); start += BLOCK_WORDS) {
      long patterns = 1;
      for (int i = 0; i < BLOCK_WORDS; i++) {
        long word = words.get(start + i);
        usedBits += Long.bitCount(word);
        patterns *= (long) Integer.bitCount((int) word) * Long.bitCount(word >>> 32);
      }
      passingPatterns += (double) patterns;
    }
    return new FilterFill(usedBits, 0, passingPatterns * 0x1p-40 * BLOCK_WORDS / words.length());
  }

  private long startOf(long hash) {
    return (shape.blockOf(hash) - firstBlock) * BLOCK_WORDS;
  }

  private static long firstBlock(FilterShape shape, int shard) {
    return shard * (shape.shardCells() / FilterShape.BLOCK_BITS);
  }

  private static long mask0(long hash) {
    return twoLanes(hash, 0x47b6137b, 0x44974d91);
  }

  private static long mask1(long hash) {
    return twoLanes(hash, 0x8824ad5b, 0xa2b7289d);
  }

  private static long mask2(long hash) {
    return twoLanes(hash, 0x705495c7, 0x2df1424b);
  }

  private static long mask3(long hash) {
    return twoLanes(hash, 0x9efc4947, 0x5c6bfb31);
  }

  private static long twoLanes(long hash, int lowSalt, int highSalt) {
    return (1L << (((int) hash * lowSalt) >>> 27))
        | (0x100000000L << (((int) hash * highSalt) >>> 27));
  }
}
