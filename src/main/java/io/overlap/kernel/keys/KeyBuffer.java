package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array in which keys are put together. Growth replaces {@link #bytes()}. */
public final class KeyBuffer {
  private byte[] bytes = new byte[64];
  private int length;

  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Drops everything from {@code newLength} on. */
  public void truncate(int newLength) {
    length = newLength;
  }

  /** Adds {@code count} bytes for the caller to fill, and returns where they start. */
  public int extend(int count) {
    int start = length;
    if (count > bytes.length - start) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(start, count), 2 * bytes.length));
    }
    length = start + count;
    return start;
  }

  public void append(byte value) {
    int start = extend(1);
    bytes[start] = value;
  }

  public void append(byte[] source, int offset, int count) {
    int start = extend(count);
    System.arraycopy(source, offset, bytes, start, count);
  }

  /** Appends {@code text} as UTF-8. */
  public void append(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    append(encoded, 0, encoded.length);
  }

  /** Appends two lower-case hex digits for each byte. */
  public void appendHex(byte[] source) {
    int at = extend(Math.multiplyExact(2, source.length));
    for (byte value : source) {
      bytes[at++] = (byte) Character.forDigit((value >> 4) & 0xf, 16);
      bytes[at++] = (byte) Character.forDigit(value & 0xf, 16);
    }
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }
}
