package io.overlap.input.csv;

import io.overlap.kernel.keys.Words;
import io.overlap.model.internal.Quoting;
import java.io.Serializable;

/**
 * How cells are separated and whether they may be quoted, with the state machine that tells a line
 * break between records from one inside quotes. The machine follows {@link CsvRecords} exactly, on
 * malformed records too.
 */
final class CsvDialect implements Serializable {
  private static final long serialVersionUID = 1L;

  static final byte QUOTE = '"';

  static final byte BACKSLASH = '\\';

  // A state is a shift: bits [state, state + 6) of a byte's transitions hold the next state.
  static final int CELL_START = 0;
  private static final int PLAIN = 6;
  private static final int QUOTED = 12;
  private static final int AFTER_QUOTE = 18;
  private static final int ESCAPED = 24;

  private static final int ON_TEXT = transitions(PLAIN, PLAIN, QUOTED, PLAIN, QUOTED);
  private static final int ON_QUOTE = transitions(QUOTED, PLAIN, AFTER_QUOTE, QUOTED, QUOTED);
  private static final int ON_ESCAPE = transitions(PLAIN, PLAIN, ESCAPED, PLAIN, QUOTED);
  private static final int ON_CELL_END =
      transitions(CELL_START, CELL_START, QUOTED, CELL_START, QUOTED);

  /** The transitions of no bytes at all. */
  static final int UNCHANGED = transitions(CELL_START, PLAIN, QUOTED, AFTER_QUOTE, ESCAPED);

  private final byte delimiter;
  private final boolean quoting;
  private final byte escape;

  CsvDialect(char delimiter, Quoting quoting) {
    this.delimiter = (byte) delimiter;
    this.quoting = quoting != Quoting.NONE;
    escape = quoting == Quoting.BACKSLASH ? BACKSLASH : QUOTE;
  }

  static boolean isInQuotes(int state) {
    return state == QUOTED || state == ESCAPED;
  }

  /** What comes before a quote inside quotes. */
  byte escape() {
    return escape;
  }

  byte delimiter() {
    return delimiter;
  }

  boolean quoting() {
    return quoting;
  }

  static boolean isLineEnd(byte value) {
    return value == '\n' || value == '\r';
  }

  /** The state after {@code value}. */
  int next(int state, byte value) {
    return follow(transitionsOn(value), state);
  }

  /** The state that {@code transitions} lead to from {@code state}. */
  static int follow(int transitions, int state) {
    return (transitions >>> state) & 0x3f;
  }

  /** The transitions that lead to {@code state} from every state. */
  static int always(int state) {
    return transitions(state, state, state, state, state);
  }

  static boolean isConstant(int transitions) {
    return transitions == always(follow(transitions, CELL_START));
  }

  /** The transitions of the bytes that gave {@code earlier}, followed by {@code length} more. */
  int extend(int earlier, byte[] bytes, int firstSpecial, int length) {
    int all = earlier;
    for (int at = firstSpecial;
        at < length;
        at =
            nextSpecial(
                bytes, at + 1,
                length)) { // Of a run of bytes without a quote or an escape, only the last decides
      // the state.
      if (at > 0 && !isSpecial(bytes[at - 1])) {
        all = then(all, bytes[at - 1]);
      }
      all = then(all, bytes[at]);
    }

    return length > 0 && !isSpecial(bytes[length - 1]) ? then(all, bytes[length - 1]) : all;
  }

  /** The first quote or escape from {@code from} on, or {@code length}. */
  int nextSpecial(byte[] bytes, int from, int length) {
    int at = from;
    for (; at + Long.BYTES <= length; at += Long.BYTES) {
      long word = Words.getLong(bytes, at);
      long found = Words.equalBytes(word, QUOTE) | Words.equalBytes(word, escape);
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3);
      }
    }
    while (at < length && !isSpecial(bytes[at])) {
      at++;
    }
    return at;
  }

  private boolean isSpecial(byte value) {
    return value == QUOTE || value == escape;
  }

  private int then(int earlier, byte value) {
    int step = transitionsOn(value);
    return transitions(
        follow(step, follow(earlier, CELL_START)),
        follow(step, follow(earlier, PLAIN)),
        follow(step, follow(earlier, QUOTED)),
        follow(step, follow(earlier, AFTER_QUOTE)),
        follow(step, follow(earlier, ESCAPED)));
  }

  private int transitionsOn(byte value) {
    if (isSpecial(value) && quoting) {
      return value == QUOTE ? ON_QUOTE : ON_ESCAPE;
    }
    return value == delimiter || isLineEnd(value) ? ON_CELL_END : ON_TEXT;
  }

  private static int transitions(
      int cellStart, int plain, int quoted, int afterQuote, int escaped) {
    return cellStart << CELL_START
        | plain << PLAIN
        | quoted << QUOTED
        | afterQuote << AFTER_QUOTE
        | escaped << ESCAPED;
  }

  /** The delimiter as a message names it. */
  @Override
  public String toString() {
    return delimiter == '\t' ? "tab" : "'" + (char) delimiter + "'";
  }
}
