package io.overlap.input.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.Words;
import io.overlap.spark.rows.SliceRow;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds top-level fields in the usual line of JSON, several times as fast as a parser can. It
 * checks the whole line, and gives up on one that is malformed or unusual, which is then left to
 * the parser.
 */
final class JsonSkimmer {
  private static final int GIVE_UP = -1;
  private static final int MAX_DEPTH = 32;
  // The parser has a limit on names, a good deal higher.
  private static final int MAX_NAME_BYTES = 1 << 10;
  private static final byte[][] LITERALS = {
    "true".getBytes(UTF_8), "false".getBytes(UTF_8), "null".getBytes(UTF_8)
  };

  private final byte[][] names;
  private final boolean[] isFound;
  private byte[] bytes = new byte[0];
  private int end;
  private int found;
  private boolean hasEscape;

  JsonSkimmer(List<String> names) {
    this.names = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    isFound = new boolean[names.size()];
  }

  /**
   * Makes field {@code i + 1} of {@code row} the value of name {@code i}. True only if the line is
   * one object with each name once, and no escape in a top-level name or in one of those values.
   * Eight more bytes must follow the line in its array.
   */
  boolean read(byte[] line, int from, int toExclusive, SliceRow row) {
    bytes = line;
    end = toExclusive;
    found = 0;
    Arrays.fill(isFound, false);
    int at = skipBlanks(from);
    at = peek(at) == '{' ? afterObject(at, 0, row) : GIVE_UP;
    return at != GIVE_UP && skipBlanks(at) == end && found == names.length;
  }

  /** The first offset from {@code from} on that holds neither a space nor a tab. */
  static int afterBlanks(byte[] bytes, int from, int toExclusive) {
    int at = from;
    while (at < toExclusive && (bytes[at] == ' ' || bytes[at] == '\t')) {
      at++;
    }
    return at;
  }

  private int afterObject(int brace, int depth, @Nullable SliceRow row) {
    int at = skipBlanks(brace + 1);
    if (peek(at) == '}') {
      return at + 1;
    }
    while (true) {
      int nameEnd = peek(at) == '"' ? afterString(at) : GIVE_UP;
      if (nameEnd == GIVE_UP || nameEnd - at > MAX_NAME_BYTES || hasEscape) {
        return GIVE_UP;
      }
      int colon = skipBlanks(nameEnd);
      int value = skipBlanks(colon + 1);
      int valueEnd = peek(colon) == ':' ? afterValue(value, depth) : GIVE_UP;
      if (valueEnd == GIVE_UP
          || (row != null && !take(at + 1, nameEnd - 1, value, valueEnd, row))) {
        return GIVE_UP;
      }
      at = skipBlanks(valueEnd);
      if (peek(at) != ',') {
        return peek(at) == '}' ? at + 1 : GIVE_UP;
      }
      at = skipBlanks(at + 1);
    }
  }

  private boolean take(int name, int nameEnd, int value, int valueEnd, SliceRow row) {
    for (int i = 0; i < names.length; i++) {
      if (names[i].length == nameEnd - name
          && Arrays.equals(names[i], 0, names[i].length, bytes, name, nameEnd)) {
        byte first = bytes[value];
        if (isFound[i]
            || first == '{'
            || first == '['
            || first == 'n'
            || (first == '"' && hasEscape)) {
          return false;
        }
        int quotes = first == '"' ? 1 : 0;
        row.setSlice(i + 1, value + quotes, valueEnd - value - 2 * quotes);
        isFound[i] = true;
        found++;
      }
    }
    return true;
  }

  private int afterValue(int at, int depth) {
    int first = peek(at);
    if (first == '"') {
      return afterString(at);
    }
    if (first == '-' || isDigit(first)) {
      return afterNumber(at);
    }
    if (first == '{' || first == '[') {
      return depth == MAX_DEPTH
          ? GIVE_UP
          : first == '{' ? afterObject(at, depth + 1, null) : afterArray(at, depth + 1);
    }
    for (byte[] literal : LITERALS) {
      if (Arrays.equals(
          literal,
          0,
          literal.length,
          bytes,
          Math.min(at, end),
          Math.min(end, at + literal.length))) {
        return at + literal.length;
      }
    }
    return GIVE_UP;
  }

  private int afterArray(int bracket, int depth) {
    int at = skipBlanks(bracket + 1);
    if (peek(at) == ']') {
      return at + 1;
    }
    for (at = afterValue(at, depth); at != GIVE_UP; at = afterValue(skipBlanks(at + 1), depth)) {
      at = skipBlanks(at);
      if (peek(at) != ',') {
        return peek(at) == ']' ? at + 1 : GIVE_UP;
      }
    }
    return GIVE_UP;
  }

  private int afterString(int quote) {
    hasEscape = false;
    for (int at = quote + 1; at < end; ) {
      long word = Words.getLong(bytes, at);
      long stops =
          Words.equalBytes(word, (byte) '"')
              | Words.equalBytes(word, (byte) '\\')
              | Words.bytesBelow(word, ' ');
      at += Long.numberOfTrailingZeros(stops) >>> 3;
      if (stops != 0) {
        if (peek(at) == '"') {
          return at + 1;
        }
        hasEscape = true;
        at = peek(at) == '\\' ? afterEscape(at) : end;
      }
    }
    return GIVE_UP;
  }

  /**
   * The offset after the escape that starts at {@code backslash}, or the line's end if the escape
   * is invalid.
   */
  private int afterEscape(int backslash) {
    int kind = peek(backslash + 1);
    if (kind != 'u') {
      return "\"\\/bfnrt".indexOf(kind) >= 0 ? backslash + 2 : end;
    }
    for (int at = backslash + 2; at < backslash + 6; at++) {
      if (!HexFormat.isHexDigit(peek(at))) {
        return end;
      }
    }
    return backslash + 6;
  }

  private int afterNumber(int start) {
    int at = peek(start) == '-' ? start + 1 : start;
    at = peek(at) == '0' ? at + 1 : afterDigits(at);
    if (at != GIVE_UP && peek(at) == '.') {
      at = afterDigits(at + 1);
    }
    if (at != GIVE_UP && (peek(at) == 'e' || peek(at) == 'E')) {
      at = afterDigits(peek(at + 1) == '+' || peek(at + 1) == '-' ? at + 2 : at + 1);
    }
    return at;
  }

  private int afterDigits(int start) {
    int at = start;
    while (isDigit(peek(at))) {
      at++;
    }
    return at == start ? GIVE_UP : at;
  }

  private int skipBlanks(int from) {
    return peek(from) > ' ' ? from : afterBlanks(bytes, from, end);
  }

  /** The byte at {@code at}, or 0 past the end of the line. */
  private int peek(int at) {
    return at < end ? bytes[at] & 0xFF : 0;
  }

  private static boolean isDigit(int value) {
    return value >= '0' && value <= '9';
  }
}
