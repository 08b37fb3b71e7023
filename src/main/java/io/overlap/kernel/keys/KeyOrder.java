package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.UUID;

/**
 * Orders keys column by column: numbers and instants by value, all else by its bytes. A missing key
 * or an empty part comes first.
 */
public final class KeyOrder implements Comparator<byte[]>, Serializable {
  private static final long serialVersionUID = 1L;

  private final KeyColumn.Type[] types;
  private final boolean isAllText;

  public KeyOrder(KeySchema key) {
    types = key.columns().stream().map(KeyColumn::type).toArray(KeyColumn.Type[]::new);
    isAllText = Arrays.stream(types).allMatch(type -> type == KeyColumn.Type.STRING);
  }

  @Override
  public int compare(byte[] left, byte[] right) {
    if (isAllText) {
      return Arrays.compareUnsigned(left, right);
    }
    if (types.length == 1) {
      return compareParts(types[0], left, right);
    }
    byte[][] leftParts = KeyParts.split(left, 0, left.length, types.length);
    byte[][] rightParts = KeyParts.split(right, 0, right.length, types.length);
    int order = 0;
    for (int i = 0; order == 0 && i < types.length; i++) {
      order = compareParts(types[i], leftParts[i], rightParts[i]);
    }
    return order;
  }

  private static int compareParts(KeyColumn.Type type, byte[] left, byte[] right) {
    if (left.length == 0 || right.length == 0) {
      return Integer.compare(left.length, right.length);
    }
    return switch (type) {
      case BYTE, SHORT, INT, LONG -> compareIntegers(left, right);
      case DECIMAL -> new BigDecimal(ascii(left)).compareTo(new BigDecimal(ascii(right)));
      case TIMESTAMP, TIMESTAMP_NTZ, NANOS, NANOS_NTZ ->
          Instant.parse(ascii(left)).compareTo(Instant.parse(ascii(right)));
      case STRING, CHAR, UUID, BOOLEAN, DATE, BINARY -> Arrays.compareUnsigned(left, right);
    };
  }

  // Their text forms have no leading zeros, so the longer is the further from zero.
  private static int compareIntegers(byte[] left, byte[] right) {
    boolean isNegative = left[0] == '-';
    if (isNegative != (right[0] == '-')) {
      return isNegative ? -1 : 1;
    }
    int order =
        left.length == right.length ? Arrays.compare(left, right) : left.length - right.length;
    return isNegative ? -order : order;
  }

  private static String ascii(byte[] text) {
    return new String(text, US_ASCII);
  }
}
