package io.overlap.kernel.keys;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Signed 64-bit integers to and from ASCII decimals, eight digits at a time.
 *
 * <p>A "digit word" is a little-endian long that holds a digit from 0 to 9 in each byte, the most
 * significant digit in the lowest byte.
 */
public final class Decimals {
  /** The length of the longest decimal, {@code -9223372036854775808}. */
  public static final int MAX_BYTES = 20;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ASCII_ZEROS = 0x3030303030303030L;
  private static final long E8 = 100_000_000L;
  private static final long E16 = E8 * E8;
  private static final int MAX_DIGITS = 19;

  /** What a piece of text turned out to be. */
  public enum Outcome {
    INTEGER,
    /** Empty, or nothing but blanks. */
    BLANK,
    NOT_AN_INTEGER,
    OUT_OF_RANGE
  }

  private Decimals() {}

  /**
   * Parses a decimal, which may have blanks around it, a sign and leading zeros. {@code
   * into[index]} is written only when the outcome is {@link Outcome#INTEGER}.
   */
  public static Outcome parse(byte[] bytes, int offset, int length, long[] into, int index) {
    if (length > 0 && offset < bytes.length - Long.BYTES) {
      int minus = (((bytes[offset] & 0xFF) ^ '-') - 1) >>> 31;
      long magnitude = plainDigits(bytes, offset + minus, length - minus);
      if (magnitude >= 0) {
        into[index] = (magnitude ^ -minus) + minus;
        return Outcome.INTEGER;
      }
    }
    return parseByteByByte(bytes, offset, offset + length, into, index);
  }

  /**
   * Writes the shortest decimal of {@code value} and returns where it ends. The array must have
   * {@link #MAX_BYTES} of room at {@code offset}, any of which may be overwritten.
   */
  public static int format(long value, byte[] into, int offset) {
    into[offset] = '-';
    int at = offset + (int) (value >>> 63);
    // Negative magnitudes reach one further than positive ones, to Long.MIN_VALUE.
    long negated = Math.min(value, -value);
    if (negated > -E8) {
      return writeLeading(-negated, into, at);
    }
    long upper = -(negated / E8);
    if (upper < E8) {
      at = writeLeading(upper, into, at);
    } else {
      at = writeEight(upper % E8, into, writeLeading(upper / E8, into, at));
    }
    return writeEight(-(negated % E8), into, at);
  }

  /** The value of 1 to 19 digits; negative for anything else, and for a value past 2^63 - 1. */
  private static long plainDigits(byte[] bytes, int start, int count) {
    if (count < 1 || count > MAX_DIGITS) {
      return -1;
    }
    // The shift keeps the first (count - 1) % 8 + 1 digits, as Java takes it modulo 64.
    long head = digitWord(bytes, start) << (-count * Byte.SIZE);
    if (count <= 8) {
      return hasNonDigit(head) ? -1 : valueOf(head);
    }
    long tail = digitWord(bytes, start + count - 8);
    if (count <= 16) {
      return hasNonDigit(head) || hasNonDigit(tail) ? -1 : valueOf(head) * E8 + valueOf(tail);
    }
    long middle = digitWord(bytes, start + count - 16);
    if (hasNonDigit(head) || hasNonDigit(middle) || hasNonDigit(tail)) {
      return -1;
    }
    return valueOf(head) * E16 + valueOf(middle) * E8 + valueOf(tail);
  }

  private static long digitWord(byte[] bytes, int offset) {
    return (long) WORDS.get(bytes, offset) ^ ASCII_ZEROS;
  }

  private static boolean hasNonDigit(long word) {
    return (((word + 0x7676767676767676L) | word) & 0x8080808080808080L) != 0;
  }

  /** Folds neighbouring digits into pairs, pairs into fours and fours into the number. */
  private static long valueOf(long digitWord) {
    long pairs = ((digitWord * (10 << 8 | 1)) >>> 8) & 0x00FF00FF00FF00FFL;
    long fours = ((pairs * (100 << 16 | 1)) >>> 16) & 0x0000FFFF0000FFFFL;
    return (fours * (10_000L << 32 | 1)) >>> 32;
  }

  /** The reverse of {@link #valueOf}; the multipliers divide each lane by 100 and by 10. */
  private static long digitWordOf(long belowE8) {
    long fours = (belowE8 / 10_000) | (belowE8 % 10_000) << 32;
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000007F0000007FL;
    long pairs = hundreds | (fours - hundreds * 100) << 16;
    long tens = ((pairs * 103) >>> 10) & 0x000F000F000F000FL;
    return tens | (pairs - tens * 10) << 8;
  }

  private static int writeLeading(long belowE8, byte[] into, int offset) {
    long digits = digitWordOf(belowE8);
    int leadingZeros = Long.numberOfTrailingZeros(digits | 1L << 56) >>> 3;
    WORDS.set(into, offset, (digits | ASCII_ZEROS) >>> (leadingZeros * Byte.SIZE));
    return offset + 8 - leadingZeros;
  }

  private static int writeEight(long belowE8, byte[] into, int offset) {
    WORDS.set(into, offset, digitWordOf(belowE8) | ASCII_ZEROS);
    return offset + 8;
  }

  private static Outcome parseByteByByte(byte[] bytes, int start, int end, long[] into, int index) {
    while (start < end && isBlank(bytes[start])) {
      start++;
    }
    while (start < end && isBlank(bytes[end - 1])) {
      end--;
    }
    if (start == end) {
      return Outcome.BLANK;
    }
    boolean negative = bytes[start] == '-';
    int first = negative || bytes[start] == '+' ? start + 1 : start;
    long limit = negative ? Long.MIN_VALUE : -Long.MAX_VALUE;
    long negated = 0;
    Outcome outcome = first == end ? Outcome.NOT_AN_INTEGER : Outcome.INTEGER;
    for (int at = first; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9) {
        return Outcome.NOT_AN_INTEGER;
      }
      if (negated < Long.MIN_VALUE / 10 || negated * 10 < limit + digit) {
        outcome = Outcome.OUT_OF_RANGE;
      }
      negated = negated * 10 - digit;
    }
    if (outcome == Outcome.INTEGER) {
      into[index] = negative ? negated : -negated;
    }
    return outcome;
  }

  private static boolean isBlank(byte character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }
}
