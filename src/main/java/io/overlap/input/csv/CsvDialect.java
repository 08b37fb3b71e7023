package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.CsvCells;
import io.overlap.kernel.keys.Words;
import io.overlap.model.internal.Quoting;
import java.io.Serializable;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * How cells are separated, quoted and escaped, with the state machine that tells a line break
 * between records from one inside a cell. The machine follows {@link CsvRecords} exactly, on
 * malformed records too.
 */
final class CsvDialect implements Serializable {
  private static final long serialVersionUID = 1L;

  static final byte QUOTE = '"';

  static final byte BACKSLASH = '\\';

  // A state is a shift: bits [state, state + 6) of a byte's transitions hold the next state.
  static final int CELL_START = 0;
  static final int PLAIN = 6;
  private static final int QUOTED = 12;
  private static final int AFTER_QUOTE = 18;
  private static final int ESCAPED = 24;

  private static final int ON_TEXT = transitions(PLAIN, PLAIN, QUOTED, PLAIN, QUOTED);
  private static final int ON_QUOTE = transitions(QUOTED, PLAIN, AFTER_QUOTE, QUOTED, QUOTED);
  private static final int ON_ESCAPE = transitions(PLAIN, PLAIN, ESCAPED, PLAIN, QUOTED);
  private static final int ON_CELL_END =
      transitions(CELL_START, CELL_START, QUOTED, CELL_START, QUOTED);

  // Where a backslash escapes everywhere there are no quotes, and any other byte leads to PLAIN.
  private static final int ON_BARE_ESCAPE = transitions(ESCAPED, ESCAPED, ESCAPED, ESCAPED, PLAIN);

  /** The transitions of no bytes at all. */
  static final int UNCHANGED = transitions(CELL_START, PLAIN, QUOTED, AFTER_QUOTE, ESCAPED);

  private final byte delimiter;
  private final Quoting quoting;
  private final boolean hasQuotes;
  private final boolean escapesEverywhere;
  private final byte escape;
  private final byte[] nullText;
  // The line end other than LF, which is CR. Where CR ends no record, this is LF too.
  private final byte otherLineEnd;

  CsvDialect(char delimiter, Quoting quoting) {
    this(delimiter, quoting, true);
  }

  /**
   * MySQL leaves a CR in a value unescaped. So where a backslash escapes everywhere, CR ends a
   * record only in a file that {@code hasCrLf}.
   */
  CsvDialect(char delimiter, Quoting quoting, boolean hasCrLf) {
    this.delimiter = (byte) delimiter;
    this.quoting = quoting.forDelimiter(delimiter);
    hasQuotes = this.quoting.hasQuotes();
    escapesEverywhere = this.quoting.style() == Quoting.Style.ESCAPED;
    escape = quoting.escape();
    nullText = quoting.nullText().getBytes(UTF_8);
    otherLineEnd = (byte) (escapesEverywhere && !hasCrLf ? '\n' : '\r');
  }

  /** Whether {@code value} ends a record if it comes in {@code state}. */
  boolean endsRecord(int state, byte value) {
    return endsRecord(value) && state != QUOTED && state != ESCAPED;
  }

  /** Whether {@code value} ends a record if it is neither quoted nor escaped. */
  boolean endsRecord(byte value) {
    return value == '\n' || value == otherLineEnd;
  }

  /** See {@link Quoting#escape}. */
  byte escape() {
    return escape;
  }

  byte delimiter() {
    return delimiter;
  }

  Quoting quoting() {
    return quoting;
  }

  boolean hasQuotes() {
    return hasQuotes;
  }

  boolean escapesEverywhere() {
    return escapesEverywhere;
  }

  byte[] nullText() {
    return nullText;
  }

  /** The text of the well-formed cell in {@code bytes[from, to)}, which may share those bytes. */
  UTF8String text(byte[] bytes, int from, int to) {
    if (hasQuotes && from < to && bytes[from] == QUOTE) {
      return unescaped(bytes, from + 1, to - 1);
    }
    for (int at = from; escapesEverywhere && at < to; at++) {
      if (bytes[at] == BACKSLASH) {
        return unescaped(bytes, from, to);
      }
    }
    return UTF8String.fromBytes(bytes, from, to - from);
  }

  private UTF8String unescaped(byte[] bytes, int from, int to) {
    var text = new byte[to - from];
    int length = 0;
    for (int at = from; at < to; at++) {
      boolean isEscape = at + 1 < to && escapes(bytes[at], bytes[at + 1]);
      text[length++] = isEscape ? CsvCells.unescaped(bytes[++at]) : bytes[at];
    }
    return UTF8String.fromBytes(text, 0, length);
  }

  /**
   * Inside quotes, Spark, MySQL and Redshift escape only signs, blanks and NUL. A backslash before
   * a letter is text there, as it is to Spark's reader.
   */
  private boolean escapes(byte value, byte next) {
    if (value == QUOTE) {
      return hasQuotes;
    }
    return value == escape
        && (escapesEverywhere || next == '0' || (next >= 0 && !Character.isLetterOrDigit(next)));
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
    for (int at = firstSpecial; at < length; at = nextSpecial(bytes, at + 1, length)) {
      // Of a run of bytes without a quote or an escape, only the last decides the state.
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
    if (escapesEverywhere) {
      return value == BACKSLASH ? ON_BARE_ESCAPE : always(PLAIN);
    }
    if (isSpecial(value) && hasQuotes) {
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
