package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.OutputFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import io.overlap.spark.rows.RowText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * CSV and TSV, quoted as in RFC 4180. Cells stay bytes throughout. A null is an empty cell, and an
 * empty string is {@code ""}.
 */
public final class CsvLines implements LineFormat {
  private static final long serialVersionUID = 1L;
  private static final byte QUOTE = '"';
  // Spreadsheets skip blanks before a formula, and some accept the full-width signs too.
  private static final Pattern FORMULA_START =
      Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*[=+\\-@\\uFF1D\\uFF0B\\uFF0D\\uFF20]");

  /** Whether files start with the names of their columns. */
  public enum Header {
    NAMES,
    NONE
  }

  private final OutputFormat format;
  private final Quoting quoting;
  private final byte[] delimiter;
  private final Header header;
  private final HashMap<String, byte[]> headerCells;

  CsvLines(OutputFormat format, char delimiter) {
    this(format, delimiter, Header.NAMES, Quoting.RFC_4180, Map.of());
  }

  /** {@code headerCells} overrides the header text of some columns. */
  public CsvLines(
      OutputFormat format,
      char delimiter,
      Header header,
      Quoting quoting,
      Map<String, byte[]> headerCells) {
    this.headerCells = new HashMap<>(headerCells);
    this.quoting = quoting;
    this.format = format;
    this.delimiter = String.valueOf(delimiter).getBytes(UTF_8);
    this.header = header;
  }

  @Override
  public String suffix() {
    return format.suffix();
  }

  @Override
  public byte[] header(List<String> names) {
    var out = new KeyBuffer();
    if (isForSpreadsheets()) {
      out.append("\uFEFF");
    }
    if (header == Header.NAMES) {
      for (int i = 0; i < names.size(); i++) {
        byte[] name = headerCells.getOrDefault(names.get(i), names.get(i).getBytes(UTF_8));
        separate(i, out);
        if (name.length > 0) {
          appendText(name, 0, name.length, out);
        }
      }
      endLine(out);
    }
    return out.toByteArray();
  }

  @Override
  public Writer writer(List<String> names) {
    int columns = names.size();
    return (row, out) -> {
      for (int i = 0; i < columns; i++) {
        separate(i, out);
        if (row.kind(i) == RowText.Kind.NUMBER && !row.isNull(i)) {
          appendExactly(row.bytes(), row.start(i), row.endExclusive(i), out);
        } else if (!row.isNull(i) || columns == 1) {
          // A lone null is quoted too, as readers skip a blank line.
          appendText(row.bytes(), row.start(i), row.endExclusive(i), out);
        }
      }
      endLine(out);
    };
  }

  private boolean isForSpreadsheets() {
    return format == OutputFormat.CSV_EXCEL;
  }

  private void separate(int column, KeyBuffer out) {
    if (column > 0) {
      out.append(delimiter, 0, delimiter.length);
    }
  }

  private void endLine(KeyBuffer out) {
    if (isForSpreadsheets()) {
      out.append((byte) '\r');
    }
    out.append((byte) '\n');
  }

  private void appendText(byte[] bytes, int start, int end, KeyBuffer out) {
    if (!isForSpreadsheets()) {
      appendExactly(bytes, start, end, out);
      return;
    }
    out.append(QUOTE);
    if (FORMULA_START.matcher(new String(bytes, start, end - start, UTF_8)).lookingAt()) {
      out.append((byte) '\'');
    }
    finishQuoted(bytes, start, end, out);
  }

  private void appendExactly(byte[] bytes, int start, int end, KeyBuffer out) {
    if (quoting == Quoting.NONE) {
      checkNeedsNoQuotes(new String(bytes, start, end - start, UTF_8));
      out.append(bytes, start, end - start);
    } else if (needsQuotes(bytes, start, end)) {
      out.append(QUOTE);
      finishQuoted(bytes, start, end, out);
    } else {
      out.append(bytes, start, end - start);
    }
  }

  // Only a value that came from a folder's name can fail this.
  private void checkNeedsNoQuotes(String cell) {
    if (cell.indexOf(delimiter[0]) >= 0 || cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
      throw new UsageException(
          "A cell without quotes cannot hold %s. Write it with --output-format jsonl or parquet."
              .formatted(Printable.excerpt(cell)));
    }
  }

  private boolean needsQuotes(byte[] bytes, int start, int end) {
    for (int at = start; at < end; at++) {
      byte value = bytes[at];
      if (value == delimiter[0] || value == QUOTE || value == '\n' || value == '\r') {
        return true;
      }
    }
    // Unquoted, a row of blanks would be read as a blank line.
    return start == end || bytes[start] == ' ' || bytes[end - 1] == ' ';
  }

  private void finishQuoted(byte[] bytes, int start, int end, KeyBuffer out) {
    byte escape = quoting == Quoting.BACKSLASH ? (byte) '\\' : QUOTE;
    for (int at = start; at < end; at++) {
      if (bytes[at] == QUOTE || bytes[at] == escape) {
        out.append(escape);
      }
      out.append(bytes[at]);
    }
    out.append(QUOTE);
  }
}
