package io.overlap.input.table;

import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import java.io.Serializable;

/**
 * How cells are separated and whether they may be quoted, with the state machine that tells a line
 * break between records from one inside quotes. The machine follows {@link CsvRecords} exactly, on
 * malformed records too.
 */
final class CsvDialect implements Serializable {
  private static final long serialVersionUID = 1L;

  static final byte QUOTE = '"';

  // A state is a shift: bits [state, state + 8) of a byte's transitions hold the next state.
  static final int CELL_START = 0;
  static final int PLAIN = 8;
  static final int QUOTED = 16;
  static final int AFTER_QUOTE = 24;

  private static final int ON_TEXT = transitions(PLAIN, PLAIN, QUOTED, PLAIN);
  private static final int ON_QUOTE = transitions(QUOTED, PLAIN, AFTER_QUOTE, QUOTED);
  private static final int ON_CELL_END = transitions(CELL_START, CELL_START, QUOTED, CELL_START);

  /** The transitions of no bytes at all. */
  static final int UNCHANGED = transitions(CELL_START, PLAIN, QUOTED, AFTER_QUOTE);

  private final byte delimiter;
  private final boolean quoting;

  CsvDialect(char delimiter, boolean quoting) {
    this.delimiter = (byte) delimiter;
    this.quoting = quoting;
  }

  /** Whether cells may be in quotes, which the option {@code quote=none} denies. */
  static boolean isQuoting(Input input) {
    String quote = input.options().getOrDefault(Formats.QUOTE_OPTION, "\"");
    if (!quote.matches("(?i)\"|none|")) {
      throw new UsageException("For CSV, --option quote takes none, or the default of \".");
    }
    return quote.equals("\"");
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
    return (transitions >>> state) & 0xff;
  }

  /** The transitions of the bytes that gave {@code earlier}, followed by {@code length} more. */
  int extend(int earlier, byte[] bytes, int length) {
    int all = earlier;
    for (int at = 0; at < length; at++) {
      // Of a run of bytes without a quote, only the last decides the state.
      if (bytes[at] == QUOTE) {
        if (at > 0 && bytes[at - 1] != QUOTE) {
          all = then(all, bytes[at - 1]);
        }
        all = then(all, QUOTE);
      }
    }
    return length > 0 && bytes[length - 1] != QUOTE ? then(all, bytes[length - 1]) : all;
  }

  private int then(int earlier, byte value) {
    int step = transitionsOn(value);
    return transitions(
        follow(step, follow(earlier, CELL_START)),
        follow(step, follow(earlier, PLAIN)),
        follow(step, follow(earlier, QUOTED)),
        follow(step, follow(earlier, AFTER_QUOTE)));
  }

  private int transitionsOn(byte value) {
    if (value == QUOTE && quoting) {
      return ON_QUOTE;
    }
    return value == delimiter || isLineEnd(value) ? ON_CELL_END : ON_TEXT;
  }

  private static int transitions(int cellStart, int plain, int quoted, int afterQuote) {
    return cellStart << CELL_START | plain << PLAIN | quoted << QUOTED | afterQuote << AFTER_QUOTE;
  }

  /** The delimiter as a message names it. */
  @Override
  public String toString() {
    return delimiter == '\t' ? "tab" : "'" + (char) delimiter + "'";
  }
}
