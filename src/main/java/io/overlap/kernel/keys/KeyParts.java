package io.overlap.kernel.keys;

import java.util.Arrays;

/**
 * The bytes of a key of several columns: the columns' text forms, with a zero byte between them.
 * Inside a part, byte 0 is written 1 1 and byte 1 is written 1 2. So parts never run together, the
 * key is still UTF-8, and keys sort by their first column, then by their second. A key of one
 * column is its text form, with nothing escaped.
 */
public final class KeyParts {
  public static final byte SEPARATOR = 0;
  private static final byte ESCAPE = 1;

  private KeyParts() {}

  /** Escapes the part that runs from {@code start} to the end of {@code key}. */
  private static void escapeInPlace(KeyBuffer key, int start) {
    byte[] bytes = key.bytes();
    int first = start;
    while (first < key.length() && !isReserved(bytes[first])) {
      first++;
    }
    if (first == key.length()) {
      return;
    }
    byte[] rest = Arrays.copyOfRange(bytes, first, key.length());
    key.truncate(first);
    for (byte value : rest) {
      if (isReserved(value)) {
        key.append(ESCAPE);
        key.append((byte) (value + 1));
      } else {
        key.append(value);
      }
    }
  }

  private static boolean isReserved(byte value) {
    return value == SEPARATOR || value == ESCAPE;
  }

  /** Appends the text form of one of a key's columns. */
  @FunctionalInterface
  public interface PartWriter {
    void append(int part, KeyBuffer key);
  }

  /** Appends the key of {@code count} parts. It is empty, and so missing, if they all are. */
  public static void append(int count, PartWriter parts, KeyBuffer key) {
    int keyStart = key.length();
    for (int part = 0; part < count; part++) {
      if (part > 0) {
        key.append(SEPARATOR);
      }
      int start = key.length();
      parts.append(part, key);
      if (count > 1) {
        escapeInPlace(key, start);
      }
    }
    if (key.length() - keyStart < count) {
      key.truncate(keyStart);
    }
  }

  /** The key of these parts. */
  public static byte[] join(byte[]... parts) {
    var key = new KeyBuffer();
    append(parts.length, (part, out) -> out.append(parts[part], 0, parts[part].length), key);
    return key.toByteArray();
  }

  /** The text form of each of a key's {@code count} columns. A null is an empty array. */
  public static byte[][] split(byte[] bytes, int offset, int length, int count) {
    int end = offset + length;
    if (count == 1) {
      return new byte[][] {Arrays.copyOfRange(bytes, offset, end)};
    }
    byte[][] parts = new byte[count][];
    var part = new KeyBuffer();
    int at = offset;
    for (int i = 0; i < count; i++, at++) {
      part.truncate(0);
      for (; at < end && bytes[at] != SEPARATOR; at++) {
        part.append(bytes[at] == ESCAPE ? (byte) (bytes[++at] - 1) : bytes[at]);
      }
      parts[i] = part.toByteArray();
    }
    return parts;
  }
}
