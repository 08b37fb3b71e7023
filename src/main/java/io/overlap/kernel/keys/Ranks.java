package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Writes values as ranks: bytes whose unsigned order is that of the values. No rank is the start of
 * another, so the ranks of several values, one after another, order by the first value and then by
 * the next. Equal numbers have one rank, whatever their type or spelling.
 */
@SuppressWarnings("EnumOrdinal") // A rank never outlives the job that wrote it.
public final class Ranks {
  /** The longest rank that a key can have. */
  public static final int MAX_BYTES = 16 << 10;

  private static final int SMALL_EXPONENT = 126;
  private static final int SECONDS_BYTES = 7;

  /** The first byte of a rank is the ordinal of one of these. Some are a whole rank. */
  public enum Tag {
    NULL,
    /** It follows the elements of an array. */
    END,
    /** It comes before the fields of a struct, each element of an array, and binary. */
    PRESENT,
    FALSE,
    TRUE,
    NEGATIVE_INFINITY,
    NEGATIVE,
    ZERO,
    POSITIVE,
    POSITIVE_INFINITY,
    NAN,
    TIME
  }

  private Ranks() {}

  public static void append(Tag tag, KeyBuffer out) {
    out.append((byte) tag.ordinal());
  }

  /** A time of so many seconds and nanoseconds after some origin, in 12 bytes. */
  public static void appendTime(long seconds, int nanos, KeyBuffer out) {
    long unsigned = seconds + (1L << (Byte.SIZE * SECONDS_BYTES - 1));
    long head = (long) Tag.TIME.ordinal() << (Byte.SIZE * SECONDS_BYTES) | unsigned;
    int at = out.extend(Long.BYTES + Integer.BYTES);
    Words.putLong(out.bytes(), at, Long.reverseBytes(head));
    Words.putInt(out.bytes(), at + Long.BYTES, Integer.reverseBytes(nanos));
  }

  /** A zero byte is written 0 255, and the end 0 0. */
  public static void appendBinary(byte[] value, KeyBuffer out) {
    append(Tag.PRESENT, out);
    for (byte one : value) {
      out.append(one);
      if (one == 0) {
        out.append((byte) -1);
      }
    }
    out.append((byte) 0);
    out.append((byte) 0);
  }

  /**
   * Appends the rank of a decimal number such as {@code -1.50e3}, or returns false if the text is
   * none. The number is taken as 0.DIGITS times a power of ten. Its rank is the exponent and then
   * those digits, with every bit flipped if it is negative.
   */
  public static boolean appendNumber(byte[] text, int start, int end, KeyBuffer out) {
    int digits = start < end && (text[start] == '-' || text[start] == '+') ? start + 1 : start;
    int point = -1;
    int at = digits;
    for (; at < end && (isDigit(text[at]) || (text[at] == '.' && point < 0)); at++) {
      point = text[at] == '.' ? at : point;
    }
    long exponent = at == end ? 0 : exponent(text, at, end);
    if (at - digits == (point < 0 ? 0 : 1) || exponent == Long.MIN_VALUE) {
      return false;
    }
    point = point < 0 ? at : point;
    // A point sorts before the digits, so these loops pass over it as over a zero.
    int first = digits;
    while (first < at && text[first] <= '0') {
      first++;
    }
    while (at > first && text[at - 1] <= '0') {
      at--;
    }
    if (first == at) {
      append(Tag.ZERO, out);
      return true;
    }
    boolean isNegative = text[start] == '-';
    append(isNegative ? Tag.NEGATIVE : Tag.POSITIVE, out);
    int magnitude = out.length();
    appendExponent(exponent + point - first + (first < point ? 0 : 1), out);
    appendDigits(text, first, at, out);
    for (int i = magnitude; isNegative && i < out.length(); i++) {
      out.bytes()[i] = (byte) ~out.bytes()[i];
    }
    return true;
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }

  /** The value of text such as {@code e-7}, or the lowest long for other text. */
  private static long exponent(byte[] text, int start, int end) {
    if (text[start] != 'e' && text[start] != 'E') {
      return Long.MIN_VALUE;
    }
    try {
      return Integer.parseInt(new String(text, start + 1, end - start - 1, ISO_8859_1));
    } catch (NumberFormatException notAnExponent) {
      return Long.MIN_VALUE;
    }
  }

  // One byte holds a small exponent. Any other follows a byte that is lower or higher than those.
  private static void appendExponent(long exponent, KeyBuffer out) {
    long clamped = Math.max(-SMALL_EXPONENT - 1, Math.min(exponent, SMALL_EXPONENT + 1));
    out.append((byte) (clamped - Byte.MIN_VALUE));
    if (Math.abs(exponent) > SMALL_EXPONENT) {
      int at = out.extend(Long.BYTES);
      Words.putLong(out.bytes(), at, Long.reverseBytes(exponent ^ Long.MIN_VALUE));
    }
  }

  // Each pair of digits is a byte from 1 to 100, and a zero ends them.
  private static void appendDigits(byte[] text, int start, int end, KeyBuffer out) {
    boolean startsPair = true;
    for (int at = start; at < end; at++) {
      if (text[at] != '.') {
        if (startsPair) {
          out.append((byte) (1 + 10 * (text[at] - '0')));
        } else {
          out.bytes()[out.length() - 1] += (byte) (text[at] - '0');
        }
        startsPair = !startsPair;
      }
    }
    out.append((byte) 0);
  }
}
