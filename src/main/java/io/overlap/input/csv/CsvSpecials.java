package io.overlap.input.csv;

import io.overlap.kernel.keys.Utf8;
import io.overlap.kernel.keys.Words;
import java.util.Arrays;

/**
 * Lists the bytes of CSV that may be more than text: separators, quotes, escapes and control
 * characters. It lists a stretch of the buffer ahead of its reader, who may only move forward. No
 * branch then depends on the length of a cell, where most would be mispredicted.
 */
final class CsvSpecials {
  static final int STRIDE_BYTES = Long.SIZE;

  private final byte delimiter;
  // The backslash or, where a backslash is plain text, a second copy of the delimiter.
  private final byte escape;
  // With bit 1 flipped, a quote is the first byte after the control characters.
  private final byte quoteFlip;
  private final byte lowestText;
  // A copy of a stretch of the buffer, which becomes the top bit of each special byte.
  private final byte[] marks;

  // The special bytes of buffer[listedFrom, listedTo) are at offsets[0, count).
  private final int[] offsets;
  private int count;
  private int cursor;
  private int listedFrom;
  private int listedTo;
  // The bytes from listedFrom to here are valid UTF-8.
  private int textTo;

  /**
   * The buffer is scanned in steps of {@code stepBytes}, a multiple of the stride, until more than
   * {@code stepBytes / 2} special bytes are listed.
   */
  CsvSpecials(CsvDialect dialect, int stepBytes) {
    boolean isPresumed = dialect.quoting().isPresumed();
    boolean listsQuotes = dialect.hasQuotes() || isPresumed;
    boolean listsEscapes = dialect.escape() == CsvDialect.BACKSLASH || isPresumed;
    delimiter = dialect.delimiter();
    escape = listsEscapes ? CsvDialect.BACKSLASH : delimiter;
    quoteFlip = (byte) (listsQuotes ? CsvDialect.QUOTE ^ ' ' : 0);
    lowestText = (byte) (listsQuotes ? ' ' + 1 : ' ');
    marks = new byte[stepBytes];
    offsets = new int[stepBytes / 2 + stepBytes];
  }

  /** Must be called whenever the buffer's content changes. */
  void forget() {
    count = 0;
    cursor = 0;
    listedTo = 0;
    textTo = 0;
  }

  /** The first special byte from {@code from} on, or {@code limit}. */
  int next(byte[] buffer, int from, int limit) {
    return seek(buffer, from, limit, 1) ? offsets[cursor] : limit;
  }

  /**
   * Moves the {@link #cursor} to the first special byte from {@code from} on, and says whether at
   * least {@code wanted} are listed from there.
   */
  boolean seek(byte[] buffer, int from, int limit, int wanted) {
    while (cursor < count && offsets[cursor] < from) {
      cursor++;
    }
    if (count - cursor < wanted && listedTo < limit) {
      list(buffer, from, limit);
    }
    return count - cursor >= wanted;
  }

  int[] offsets() {
    return offsets;
  }

  /** An index in {@link #offsets}. */
  int cursor() {
    return cursor;
  }

  void skip(int specials) {
    cursor += specials;
  }

  /** Whether a record is valid UTF-8. */
  boolean isText(byte[] buffer, int start, int end) {
    return (start >= listedFrom && end <= textTo) || Utf8.isValid(buffer, start, end);
  }

  private void list(byte[] buffer, int from, int limit) {
    int found = 0;
    int at = from;
    while (at < limit && found + marks.length <= offsets.length) {
      int length = Math.min(marks.length, limit - at);
      System.arraycopy(buffer, at, marks, 0, length);
      Arrays.fill(marks, length, marks.length, (byte) -1);
      mark();
      found = addMarked(at, found);
      at += length;
    }
    count = found;
    cursor = 0;
    listedFrom = from;
    listedTo = at;
    textTo = found > 0 && Utf8.isValid(buffer, from, offsets[found - 1]) ? offsets[found - 1] : 0;
  }

  /** The JIT makes vector instructions of this loop, as long as it has no branch and no shift. */
  private void mark() {
    byte[] bytes = marks;
    for (int i = 0; i < bytes.length; i++) {
      int value = bytes[i];
      // For an ASCII byte, a difference is negative if the byte is of that kind.
      int special =
          ((value ^ delimiter) - 1) | ((value ^ escape) - 1) | ((value ^ quoteFlip) - lowestText);
      bytes[i] = (byte) (special & ~value & 0x80);
    }
  }

  /** Lists the marks of the bytes from {@code at} on after so many others, and returns the sum. */
  private int addMarked(int at, int listed) {
    int end = listed;
    for (int stride = 0; stride < marks.length; stride += STRIDE_BYTES) {
      long mask = maskAt(stride);
      int next = end;
      end += Long.bitCount(mask);
      // Eight are written whether or not they exist, which spares a mispredicted branch a stride.
      do {
        for (int i = 0; i < 8; i++) {
          offsets[next + i] = at + stride + Long.numberOfTrailingZeros(mask);
          mask &= mask - 1;
        }
        next += 8;
      } while (mask != 0);
    }
    return end;
  }

  /** Bit i is set if the byte at {@code stride + i} is marked. */
  private long maskAt(int stride) {
    long mask = 0;
    for (int i = 0; i < STRIDE_BYTES; i += Long.BYTES) {
      mask |= Words.gather(Words.getLong(marks, stride + i)) << i;
    }
    return mask;
  }
}
