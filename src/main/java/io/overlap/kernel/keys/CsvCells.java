package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import java.io.Serializable;
import java.util.Arrays;

/** Writes cells of CSV so that they read back the same under one {@link Quoting}. */
public final class CsvCells implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final byte QUOTE = '"';
  private static final byte BACKSLASH = '\\';

  // After a backslash, each letter stands for the control character in the same place.
  private static final String LETTERS = "tnr0bfvZ";
  private static final String CONTROLS = "\t\n\r\0\b\f\u000b\u001a";
  // MySQL and PostgreSQL disagree on the later letters, and both read those characters unescaped.
  private static final String WRITTEN_CONTROLS = CONTROLS.substring(0, 4);

  private final Quoting quoting;
  private final byte delimiter;
  private final byte[] nullText;

  public CsvCells(Quoting quoting, char delimiter) {
    this.quoting = quoting.forDelimiter(delimiter);
    this.delimiter = (byte) delimiter;
    nullText = quoting.nullText().getBytes(UTF_8);
  }

  /** The byte that a backslash and {@code value} stand for. */
  public static byte unescaped(byte value) {
    int letter = LETTERS.indexOf(value);
    return letter < 0 ? value : (byte) CONTROLS.charAt(letter);
  }

  public void appendNull(KeyBuffer out) {
    out.append(nullText, 0, nullText.length);
  }

  /** Appends a value, in quotes or with escapes only if it needs them. */
  public void append(byte[] bytes, int start, int end, KeyBuffer out) {
    if (quoting.style() == Quoting.Style.ESCAPED) {
      appendEscaped(bytes, start, end, out);
    } else if (!quoting.hasQuotes()) {
      checkNeedsNoQuotes(bytes, start, end);
      out.append(bytes, start, end - start);
    } else if (needsQuotes(bytes, start, end)) {
      out.append(QUOTE);
      finishQuoted(bytes, start, end, out);
    } else {
      out.append(bytes, start, end - start);
    }
  }

  /** Appends a value and the closing quote. */
  public void finishQuoted(byte[] bytes, int start, int end, KeyBuffer out) {
    byte escape = quoting.escape();
    for (int at = start; at < end; at++) {
      if (bytes[at] == QUOTE || bytes[at] == escape) {
        out.append(escape);
      }
      out.append(bytes[at]);
    }
    out.append(QUOTE);
  }

  private boolean needsQuotes(byte[] bytes, int start, int end) {
    byte doubtful = quoting.isPresumed() ? BACKSLASH : QUOTE;
    for (int at = start; at < end; at++) {
      byte value = bytes[at];
      if (endsCell(value) || value == QUOTE || value == doubtful) {
        return true;
      }
    }
    // Unquoted, a row of blanks would be read as a blank line.
    return start == end
        || bytes[start] == ' '
        || bytes[end - 1] == ' '
        || isNullText(bytes, start, end);
  }

  private boolean endsCell(byte value) {
    return value == delimiter || value == '\n' || value == '\r';
  }

  // Only a value from a folder's name, or from a file of another dialect, can fail this.
  private void checkNeedsNoQuotes(byte[] bytes, int start, int end) {
    boolean needsQuotes = isNullText(bytes, start, end);
    for (int at = start; at < end; at++) {
      needsQuotes |= endsCell(bytes[at]);
    }
    if (needsQuotes) {
      throw cannotHold(bytes, start, end);
    }
  }

  private void appendEscaped(byte[] bytes, int start, int end, KeyBuffer out) {
    int first = out.length();
    for (int at = start; at < end; at++) {
      byte value = bytes[at];
      int control = value <= '\r' ? WRITTEN_CONTROLS.indexOf(value) : -1;
      if (control >= 0
          || value == BACKSLASH
          || value == delimiter
          || (value == QUOTE && at == start && quoting.isPresumed())) {
        out.append(BACKSLASH);
      }
      out.append(control < 0 ? value : (byte) LETTERS.charAt(control));
    }
    if (isNullText(out.bytes(), first, out.length())) {
      out.truncate(first);
      appendUnlikeNull(bytes, start, end, out);
    }
  }

  /**
   * Appends a value that is spelled like the null text, with a backslash before a character that
   * forms no escape. It then reads back as the value, and not as null.
   */
  private void appendUnlikeNull(byte[] bytes, int start, int end, KeyBuffer out) {
    int at = start;
    while (at < end && LETTERS.indexOf(bytes[at]) >= 0) {
      at++;
    }
    if (at == end || !isNullText(bytes, start, end)) {
      throw cannotHold(bytes, start, end);
    }
    out.append(bytes, start, at - start);
    out.append(BACKSLASH);
    out.append(bytes, at, end - at);
  }

  private boolean isNullText(byte[] bytes, int start, int end) {
    return start < end
        && end - start == nullText.length
        && Arrays.equals(bytes, start, end, nullText, 0, nullText.length);
  }

  private static UsageException cannotHold(byte[] bytes, int start, int end) {
    return new UsageException(
        "A cell without quotes cannot hold %s. Write it with --output-format jsonl or parquet."
            .formatted(Printable.excerpt(new String(bytes, start, end - start, UTF_8))));
  }
}
