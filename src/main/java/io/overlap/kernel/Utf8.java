package io.overlap.kernel;

/** Checks UTF-8 without decoding it, by table 3-7 of the Unicode standard. */
public final class Utf8 {
  private Utf8() {}

  public static boolean isValid(byte[] bytes, int from, int toExclusive) {
    int at = from;
    while (at < toExclusive) {
      if (at + 2 * Long.BYTES <= toExclusive && isAscii16(bytes, at)) {
        at += 2 * Long.BYTES;
      } else {
        at = skipToEndOfSequence(bytes, at, toExclusive);
        if (at < 0) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean isAscii16(byte[] bytes, int at) {
    return ((Words.getLong(bytes, at) | Words.getLong(bytes, at + 8)) & Words.HIGH_BITS) == 0;
  }

  /** Passes any ASCII and one longer sequence. Returns the offset after it, or -1 if it is bad. */
  private static int skipToEndOfSequence(byte[] bytes, int at, int end) {
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    if (at == end) {
      return end;
    }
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
