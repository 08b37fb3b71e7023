package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;

/**
 * The order of keys, column by column: numbers and instants by value, all else by its bytes. A
 * missing key or an empty part comes first. It is given as bytes that sort in that order.
 */
public final class KeyOrder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_DECIMAL_DIGITS = 38;
  // Holds 38 digits on either side of the point, and a sign.
  private static final int DECIMAL_BYTES = 32;

  private final KeyColumn.Type[] types;
  private final boolean isByBytes;
  private final boolean isInteger;

  public KeyOrder(KeySchema key) {
    isInteger = key.isInteger();
    types = key.columns().stream().map(KeyColumn::type).toArray(KeyColumn.Type[]::new);
    isByBytes = Arrays.stream(types).allMatch(type -> type == KeyColumn.Type.STRING);
  }

  /** Whether keys sort as their own bytes do. */
  public boolean isByBytes() {
    return isByBytes;
  }

  /**
   * False only if one key certainly does not come before another. It is quick, and answers for text
   * and integers.
   */
  public boolean mayPrecede(KeyBatch keys, int index, KeyBatch others, int otherIndex) {
    int start = keys.offset(index);
    int length = keys.length(index);
    int otherStart = others.offset(otherIndex);
    int otherLength = others.length(otherIndex);
    if (!isByBytes) {
      if (!isInteger || keys.bytes()[start] == '-') {
        return true;
      }
      if (others.bytes()[otherStart] == '-' || length != otherLength) {
        return others.bytes()[otherStart] != '-' && length < otherLength;
      }
    }
    return Arrays.compareUnsigned(
            keys.bytes(),
            start,
            start + length,
            others.bytes(),
            otherStart,
            otherStart + otherLength)
        < 0;
  }

  /**
   * Appends a key's sort bytes. No key's are the start of another's, so anything may follow them.
   */
  public void append(byte[] bytes, int offset, int length, KeyBuffer out) {
    if (isByBytes) {
      appendText(bytes, offset, offset + length, out);
    } else if (types.length == 1) {
      appendPart(types[0], Arrays.copyOfRange(bytes, offset, offset + length), true, out);
    } else {
      byte[][] parts = KeyParts.split(bytes, offset, length, types.length);
      for (int i = 0; i < types.length; i++) {
        appendPart(types[i], parts[i], false, out);
      }
    }
  }

  /** Appends {@code value} so that its bytes sort as signed numbers do. */
  public static void appendNumber(long value, KeyBuffer out) {
    int start = out.extend(Long.BYTES);
    Words.putLong(out.bytes(), start, Long.reverseBytes(value ^ Long.MIN_VALUE));
  }

  private static void appendPart(KeyColumn.Type type, byte[] part, boolean isAlone, KeyBuffer out) {
    // The key of a whole row is never empty, so its only column is a zero byte where it is null.
    boolean isNull = part.length == 0 || (isAlone && part.length == 1 && part[0] == 0);
    out.append((byte) (isNull ? 0 : 1));
    if (isNull) {
      return;
    }
    switch (type) {
      case BYTE, SHORT, INT, LONG -> appendNumber(Long.parseLong(ascii(part)), out);
      case DECIMAL -> appendDecimal(new BigDecimal(ascii(part)), out);
      case TIMESTAMP, TIMESTAMP_NTZ, NANOS, NANOS_NTZ -> {
        Instant instant = Instant.parse(ascii(part));
        appendNumber(instant.getEpochSecond(), out);
        appendNumber(instant.getNano(), out);
      }
      case STRING, CHAR, UUID, BOOLEAN, DATE, TIME, BINARY -> appendText(part, 0, part.length, out);
    }
  }

  private static void appendDecimal(BigDecimal value, KeyBuffer out) {
    BigInteger unscaled =
        value.setScale(MAX_DECIMAL_DIGITS, RoundingMode.UNNECESSARY).unscaledValue();
    for (int word = DECIMAL_BYTES / Long.BYTES - 1; word >= 0; word--) {
      boolean hasSign = word == DECIMAL_BYTES / Long.BYTES - 1;
      appendNumber(
          unscaled.shiftRight(word * Long.SIZE).longValue() ^ (hasSign ? 0 : Long.MIN_VALUE), out);
    }
  }

  // The text ends with the bytes 0 0, and a zero byte inside it becomes 0 1.
  private static void appendText(byte[] bytes, int from, int toExclusive, KeyBuffer out) {
    int start = from;
    for (int at = from; at < toExclusive; at++) {
      if (bytes[at] == 0) {
        out.append(bytes, start, at + 1 - start);
        out.append((byte) 1);
        start = at + 1;
      }
    }
    out.append(bytes, start, toExclusive - start);
    out.append((byte) 0);
    out.append((byte) 0);
  }

  private static String ascii(byte[] text) {
    return new String(text, US_ASCII);
  }
}
