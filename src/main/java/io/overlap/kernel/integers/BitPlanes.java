package io.overlap.kernel.integers;

import static io.overlap.kernel.roaring.RoaringContainer.WORDS;

import io.overlap.kernel.keys.Selection;
import io.overlap.kernel.keys.Selection.Kind;
import io.overlap.kernel.keys.ValueSink;

/**
 * The {@link Selection} state of every value in one of the {@link ValueCells}, as one bit array (a
 * plane) for each bit of state. Counting takes two planes, the low and the high bit of a counter
 * that saturates at three. Subtraction takes two as well, since all sides but the first can share
 * one.
 */
public final class BitPlanes {
  private final Selection selection;
  private final boolean counts;
  private final long[][] planes;

  public BitPlanes(Selection selection, int sides) {
    this.selection = selection;
    counts = selection.kind() == Kind.OCCURS;
    planes = new long[planesFor(selection, sides)][ValueCells.CONTAINERS * WORDS];
  }

  public static long bytesFor(Selection selection, int sides) {
    return (long) planesFor(selection, sides) * ValueCells.SPAN / Byte.SIZE;
  }

  private static int planesFor(Selection selection, int sides) {
    return switch (selection.kind()) {
      case UNION -> 1;
      case SUBTRACT, OCCURS -> 2;
      case INTERSECT, REGIONS -> sides;
    };
  }

  /** Gives each value to {@code sink} as often as its state says, if the planes hold one side. */
  void replay(long cell, ValueSink sink) {
    long[] words = new long[WORDS];
    for (int p = 0; p < planes.length; p++) {
      for (int index = 0; index < ValueCells.CONTAINERS; index++) {
        System.arraycopy(planes[p], index * WORDS, words, 0, WORDS);
        for (int copy = 0; copy < 1 << p; copy++) {
          sink.addContainer(ValueCells.containerKey(cell, index), words);
        }
      }
    }
  }

  /** Adds an occurrence in {@code side} at each of {@code count} offsets. */
  public void add(int side, int[] offsets, int count) {
    if (counts) {
      for (int i = 0; i < count; i++) {
        int offset = offsets[i];
        increment(planes[0], planes[1], offset >>> 6, 1L << offset);
      }
    } else {
      long[] plane = planeOf(side);
      for (int i = 0; i < count; i++) {
        int offset = offsets[i];
        plane[offset >>> 6] |= 1L << offset;
      }
    }
  }

  /**
   * Adds an occurrence in {@code side} for each bit of {@code words}, the cell's {@code index}th
   * container.
   */
  public void addContainer(int side, int index, long[] words) {
    int first = index * WORDS;
    if (counts) {
      for (int i = 0; i < words.length; i++) {
        increment(planes[0], planes[1], first + i, words[i]);
      }
    } else {
      long[] plane = planeOf(side);
      for (int i = 0; i < words.length; i++) {
        plane[first + i] |= words[i];
      }
    }
  }

  /** Merges {@code state} into that of the value at {@code offset}. */
  void addState(int offset, int state) {
    if (counts) {
      for (int i = 0; i < state; i++) {
        increment(planes[0], planes[1], offset >>> 6, 1L << offset);
      }
    } else {
      for (int sides = state; sides != 0; sides &= sides - 1) {
        planeOf(Integer.numberOfTrailingZeros(sides))[offset >>> 6] |= 1L << offset;
      }
    }
  }

  /**
   * Marks the values that the selection keeps, for the container that starts at word {@code first}.
   */
  void select(int first, long[] kept) {
    if (counts) {
      selectByCount(first, kept);
      return;
    }
    System.arraycopy(planes[0], first, kept, 0, WORDS);
    long negation = selection.kind() == Kind.SUBTRACT ? -1L : 0;
    for (int p = 1; p < planes.length; p++) {
      long[] plane = planes[p];
      if (selection.kind() == Kind.REGIONS) {
        for (int i = 0; i < WORDS; i++) {
          kept[i] |= plane[first + i];
        }
      } else {
        for (int i = 0; i < WORDS; i++) {
          kept[i] &= plane[first + i] ^ negation;
        }
      }
    }
  }

  /** Whether the caller needs each kept value's state, as {@code compare} does. */
  boolean reportsStates() {
    return selection.kind() == Kind.REGIONS;
  }

  int stateAt(int offset) {
    int state = 0;
    for (int p = 0; p < planes.length; p++) {
      state |= (int) (planes[p][offset >>> 6] >>> offset & 1) << p;
    }
    return state;
  }

  private void selectByCount(int first, long[] kept) {
    long once = selection.keeps(1) ? -1L : 0;
    long twice = selection.keeps(2) ? -1L : 0;
    long more = selection.keeps(Selection.MANY) ? -1L : 0;
    for (int i = 0; i < WORDS; i++) {
      long ones = planes[0][first + i];
      long twos = planes[1][first + i];
      kept[i] = (ones & ~twos & once) | (~ones & twos & twice) | (ones & twos & more);
    }
  }

  private long[] planeOf(int side) {
    return planes[Math.min(side, planes.length - 1)];
  }

  private static void increment(long[] ones, long[] twos, int word, long bits) {
    long one = ones[word];
    long two = twos[word];
    ones[word] = (one ^ bits) | (two & bits);
    twos[word] = two | (one & bits);
  }
}
