package io.overlap.kernel.keys;

/**
 * Unsigned integers in seven bits a byte, the lowest first. A set top bit says that more follow.
 */
public final class Varints {
  public static final int MAX_BYTES = 10;

  private Varints() {}

  /** Writes {@code value} at {@code position}, and returns the offset after it. */
  public static int put(long value, byte[] target, int position) {
    long rest = value;
    for (; rest >>> 7 != 0; rest >>>= 7) {
      target[position++] = (byte) (rest | 0x80);
    }
    target[position++] = (byte) rest;
    return position;
  }

  public static void append(long value, KeyBuffer out) {
    int start = out.extend(MAX_BYTES);
    out.truncate(put(value, out.bytes(), start));
  }

  public static long get(byte[] bytes, int position) {
    byte part = bytes[position++];
    long value = part & 0x7F;
    for (int shift = 7; part < 0; shift += 7) {
      part = bytes[position++];
      value |= (part & 0x7FL) << shift;
    }
    return value;
  }

  /** The offset after the varint that starts at {@code position}. */
  public static int endOf(byte[] bytes, int position) {
    while (bytes[position] < 0) {
      position++;
    }
    return position + 1;
  }

  public static int bytesOf(long value) {
    return (Long.SIZE - Long.numberOfLeadingZeros(value | 1) + 6) / 7;
  }
}
