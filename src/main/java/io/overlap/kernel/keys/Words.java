package io.overlap.kernel.keys;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian words at any offset of a byte array, each access a single instruction. */
public final class Words {
  /** The top bit of each byte of a word. */
  public static final long HIGH_BITS = 0x8080808080808080L;

  /** The most that {@link #copyToEnd} writes for a shorter value. */
  public static final int SHORT_COPY_BYTES = 64;

  private static final long ONES = 0x0101010101010101L;
  private static final long GATHER_HIGH_BITS = 0x0002040810204081L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  public static void putLong(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /**
   * The eight bytes from {@code offset} as a number that sorts, unsigned, as they do. Those from
   * {@code endExclusive} on count as 0.
   */
  public static long prefix(byte[] bytes, int offset, int endExclusive) {
    int length = Math.min(Long.BYTES, endExclusive - offset);
    if (length > 0 && offset + Long.BYTES <= bytes.length) {
      return Long.reverseBytes(getLong(bytes, offset)) & (-1L << (Long.SIZE - Byte.SIZE * length));
    }
    long prefix = 0;
    for (int i = 0; i < length; i++) {
      prefix |= (bytes[offset + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return prefix;
  }

  /** The top bit of each byte of {@code word} that equals {@code value}. */
  public static long equalBytes(long word, byte value) {
    long differences = word ^ ((value & 0xFFL) * ONES);
    return ~(((differences & ~HIGH_BITS) + ~HIGH_BITS) | differences) & HIGH_BITS;
  }

  /** The top bit of each byte of {@code word} that is ASCII and less than {@code limit}. */
  public static long bytesBelow(long word, int limit) {
    return ~(((word | HIGH_BITS) - limit * ONES) | word) & HIGH_BITS;
  }

  /** Bit i is the top bit of byte i of {@code highBits}, which has no others. */
  public static long gather(long highBits) {
    return (highBits * GATHER_HIGH_BITS) >>> 56;
  }

  /**
   * Copies bytes to where nothing follows them yet, and returns their end there. It may write past
   * that, since a copy of a fixed size has no branch on the length to mispredict.
   */
  public static int copyToEnd(byte[] source, int offset, int length, byte[] target, int at) {
    if (length > SHORT_COPY_BYTES
        || offset > source.length - SHORT_COPY_BYTES
        || at > target.length - SHORT_COPY_BYTES) {
      System.arraycopy(source, offset, target, at, length);
    } else if (length <= Long.BYTES) {
      putLong(target, at, getLong(source, offset));
    } else {
      System.arraycopy(source, offset, target, at, SHORT_COPY_BYTES);
    }
    return at + length;
  }

  public static int getInt(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static void putInt(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }
}
