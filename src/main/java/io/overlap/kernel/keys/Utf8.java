package io.overlap.kernel.keys;

/** Checks UTF-8 without decoding it, by table 3-7 of the Unicode standard. */
public final class Utf8 {
  private Utf8() {}

  public static boolean isValid(byte[] bytes, int from, int toExclusive) {
    int at = skipAscii(bytes, from, toExclusive);
    while (at < toExclusive) {
      at = skipSequence(bytes, at, toExclusive);
      if (at < 0) {
        return false;
      }
      at = skipAscii(bytes, at, toExclusive);
    }
    return true;
  }

  /** The offset of the first byte that is not ASCII, or {@code end}. */
  private static int skipAscii(byte[] bytes, int at, int end) {
    if (at < end && bytes[at] < 0) {
      return at;
    }
    while (at <= end - 4 * Long.BYTES && isAscii32(bytes, at)) {
      at += 4 * Long.BYTES;
    }
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long high = Words.getLong(bytes, at) & Words.HIGH_BITS;
      if (high != 0) {
        return at + Long.numberOfTrailingZeros(high) / Byte.SIZE;
      }
    }
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    return at;
  }

  private static boolean isAscii32(byte[] bytes, int at) {
    long first = Words.getLong(bytes, at) | Words.getLong(bytes, at + 8);
    long second = Words.getLong(bytes, at + 16) | Words.getLong(bytes, at + 24);
    return ((first | second) & Words.HIGH_BITS) == 0;
  }

  /** Passes one sequence of several bytes. Returns the offset after it, or -1 if it is bad. */
  private static int skipSequence(byte[] bytes, int at, int end) {
    int lead = bytes[at] & 0xFF;
    int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || at + length > end) {
      return -1;
    }
    // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
    int second = bytes[at + 1] & 0xFF;
    int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    boolean valid = second >= lowest && second <= highest;
    for (int i = 2; i < length; i++) {
      valid &= (bytes[at + i] & 0xC0) == 0x80;
    }
    return valid ? at + length : -1;
  }
}
