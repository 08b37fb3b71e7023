package io.overlap.kernel.integers;

import io.overlap.kernel.keys.Words;
import java.util.Arrays;

/**
 * Packs a multiset of offsets in the code of Elias (1974) and Fano (1971): the low bytes of each as
 * they are, and the remaining high part in unary. Unlike there, the low part is whole bytes and
 * offsets are ordered by their high part only, which takes one counting pass and no sort.
 *
 * <pre>| long for the caller | int n | n first bytes | n second, n third, if low | unary words |
 * </pre>
 *
 * The offset of rank i sets bit i + high of the words. 8,192 offsets of 22 bits take 11 bits each.
 */
public final class OffsetCodec {
  /** The most offsets in one piece. */
  public static final int CAPACITY = 8192;

  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int MAX_LOW_BYTES = 3;

  private final int offsetBits;
  private char[] ranks = new char[0];
  private long[] unary = new long[0];

  /** A codec for offsets below 2 to the power {@code offsetBits}. */
  public OffsetCodec(int offsetBits) {
    this.offsetBits = offsetBits;
  }

  public byte[] encode(int[] offsets, int count) {
    int lowBytes = lowBytes(count);
    int words = unaryWords(count, lowBytes);
    byte[] piece = new byte[HEADER_BYTES + count * lowBytes + words * Long.BYTES];
    Words.putInt(piece, Long.BYTES, count);
    rankHighParts(offsets, count, lowBytes);
    if (unary.length < words) {
      unary = new long[words];
    }
    scatter(offsets, count, lowBytes, piece);
    for (int i = 0; i < words; i++) {
      Words.putLong(piece, HEADER_BYTES + count * lowBytes + i * Long.BYTES, unary[i]);
      unary[i] = 0;
    }
    return piece;
  }

  /** Writes the offsets, nearly in ascending order, and returns how many there are. */
  public int decode(byte[] piece, int[] offsets) {
    int count = Words.getInt(piece, Long.BYTES);
    int lowBytes = lowBytes(count);
    int unaryStart = HEADER_BYTES + count * lowBytes;
    int lowBits = lowBytes * Byte.SIZE;
    int rank = 0;
    for (int at = unaryStart; at < piece.length; at += Long.BYTES) {
      int firstBit = (at - unaryStart) * Byte.SIZE;
      long rest = Words.getLong(piece, at);
      for (int end = rank + Long.bitCount(rest); rank < end; rank++, rest &= rest - 1) {
        int high = firstBit + Long.numberOfTrailingZeros(rest) - rank;
        offsets[rank] = high << lowBits | (piece[HEADER_BYTES + rank] & 0xFF);
      }
    }
    for (int b = 1; b < lowBytes; b++) {
      for (int i = 0; i < count; i++) {
        offsets[i] |= (piece[HEADER_BYTES + b * count + i] & 0xFF) << (b * Byte.SIZE);
      }
    }
    return count;
  }

  /** Leaves in {@code ranks[high]} the number of offsets with a lower high part. */
  private void rankHighParts(int[] offsets, int count, int lowBytes) {
    int highParts = highParts(lowBytes);
    if (ranks.length < highParts) {
      ranks = new char[highParts];
    }
    char[] counts = ranks;
    Arrays.fill(counts, 0, highParts, (char) 0);
    for (int i = 0; i < count; i++) {
      counts[offsets[i] >>> (lowBytes * Byte.SIZE)]++;
    }
    for (int high = 0, below = 0; high < highParts; high++) {
      int here = counts[high];
      counts[high] = (char) below;
      below += here;
    }
  }

  private void scatter(int[] offsets, int count, int lowBytes, byte[] piece) {
    char[] next = ranks;
    long[] bits = unary;
    for (int i = 0; i < count; i++) {
      int offset = offsets[i];
      int high = offset >>> (lowBytes * Byte.SIZE);
      int rank = next[high]++;
      bits[(rank + high) >>> 6] |= 1L << (rank + high);
      piece[HEADER_BYTES + rank] = (byte) offset;
      if (lowBytes > 1) {
        piece[HEADER_BYTES + count + rank] = (byte) (offset >>> 8);
      }
      if (lowBytes > 2) {
        piece[HEADER_BYTES + 2 * count + rank] = (byte) (offset >>> 16);
      }
    }
  }

  /** Another low byte saves space while the high parts cost each offset more than eight bits. */
  private int lowBytes(int count) {
    int lowBytes = 1;
    while (lowBytes < MAX_LOW_BYTES && highParts(lowBytes) > count * Byte.SIZE) {
      lowBytes++;
    }
    return lowBytes;
  }

  private int highParts(int lowBytes) {
    return 1 << Math.max(0, offsetBits - lowBytes * Byte.SIZE);
  }

  private int unaryWords(int count, int lowBytes) {
    return (count + highParts(lowBytes) + 63) / 64;
  }
}
