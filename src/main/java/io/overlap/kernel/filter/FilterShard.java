package io.overlap.kernel.filter;

import java.io.Serializable;
import java.nio.LongBuffer;

/**
 * One shard of a Bloom filter: its cells and its exceptions. Every hash given to it must belong to
 * it by {@link FilterShape#shardOf}.
 *
 * <p>Methods that take one hash may run on many threads at once. Those that change many cells need
 * exclusive access, and are several times faster.
 */
public abstract class FilterShard implements Serializable {
  private static final long serialVersionUID = 1L;

  final FilterShape shape;
  final PagedWords words;
  private final int index;
  private FilterExceptions exceptions = FilterExceptions.none();

  FilterShard(FilterShape shape, int index, PagedWords words) {
    this.shape = shape;
    this.index = index;
    this.words = words;
  }

  public static FilterShard empty(FilterShape shape, int index) {
    return of(shape, index, new PagedWords(shape.shardWords()));
  }

  public static FilterShard of(FilterShape shape, int index, PagedWords words) {
    return switch (shape.kind()) {
      case BLOCKED ->
          shape.hashes() == WordShard.HASHES
              ? new WordShard(shape, index, words)
              : new BlockedShard(shape, index, words);
      case CLASSIC -> new ClassicShard(shape, index, words);
      case COUNTING -> new CountingShard(shape, index, words);
    };
  }

  public final FilterShape shape() {
    return shape;
  }

  public final int index() {
    return index;
  }

  public final PagedWords words() {
    return words;
  }

  public final FilterExceptions exceptions() {
    return exceptions;
  }

  public final void setExceptions(FilterExceptions exceptions) {
    this.exceptions = exceptions;
  }

  /** Adds a key, and tells whether it was certainly absent before. */
  public final boolean add(long hash) {
    boolean anyCellWasZero = raiseCells(hash);
    return exceptions.drop(hash) || anyCellWasZero;
  }

  /** Adds many keys. {@code loaded} is scratch space for {@code count} words. */
  public final void addAll(long[] hashes, int count, long[] loaded) {
    raiseCells(hashes, count, loaded);
    if (!exceptions.isEmpty()) {
      for (int i = 0; i < count; i++) {
        exceptions.drop(hashes[i]);
      }
    }
  }

  /** Undoes one addition of a key. Only a counting filter can. */
  public void remove(long hash) {
    throw new UnsupportedOperationException("a " + shape.kind() + " filter cannot remove keys");
  }

  /** Tests the cells alone; {@link FilterExceptions#contains} may still rule the key out. */
  public abstract boolean cellsPass(long hash);

  /**
   * Tests the cells for many hashes. Cache misses overlap only in a loop in which neither a branch
   * nor the address of a store depends on what is loaded, so one loop loads the words and another
   * selects the hits.
   *
   * @param hits receives the indexes of the hashes that pass, in order; as long as {@code count}
   * @param loaded scratch space for {@code count} words
   * @return how many passed
   */
  public abstract int cellsPass(long[] hashes, int count, int[] hits, long[] loaded);

  public abstract FilterFill fill();

  /** Merges in a range of words from a shard of the same shape, starting at word {@code start}. */
  public final void uniteWords(long start, LongBuffer others) {
    for (long at = start; others.hasRemaining(); at++) {
      words.set(at, unite(words.get(at), others.get()));
    }
  }

  /** Adds the keys of {@code other}. An exception stays only if it is a member of neither. */
  public final void uniteInPlace(FilterShard other) {
    exceptions = exceptions.absentFrom(other).plus(other.exceptions.absentFrom(this));
    for (long at = 0; at < words.length(); at++) {
      words.set(at, unite(words.get(at), other.words.get(at)));
    }
  }

  /** Keeps the keys that {@code other} may hold too. */
  public final void intersectInPlace(FilterShard other) {
    exceptions = exceptions.plus(other.exceptions);
    for (long at = 0; at < words.length(); at++) {
      words.set(at, intersect(words.get(at), other.words.get(at)));
    }
  }

  /** Undoes the additions that {@code other} holds. Only a counting filter can. */
  public void subtractInPlace(FilterShard other) {
    throw new UnsupportedOperationException("a " + shape.kind() + " filter cannot remove keys");
  }

  /** Sets or increments a key's cells atomically, and tells whether any was zero. */
  abstract boolean raiseCells(long hash);

  abstract void raiseCells(long[] hashes, int count, long[] loaded);

  /** Makes all {@code count} keys candidates, and returns their number. */
  static int everyIndex(int[] candidates, int count) {
    for (int i = 0; i < count; i++) {
      candidates[i] = i;
    }
    return count;
  }

  /** Keeps the candidates that have all their bits set, and returns their number. */
  static int keepZeros(long[] missingBits, int count, int[] candidates) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      candidates[kept] = candidates[i];
      kept += Long.numberOfLeadingZeros(missingBits[i]) >>> 6;
    }
    return kept;
  }

  long unite(long word, long other) {
    return word | other;
  }

  long intersect(long word, long other) {
    return word & other;
  }
}
