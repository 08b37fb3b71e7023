package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.CsvCells;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.OutputFormat;
import io.overlap.model.internal.Quoting;
import io.overlap.spark.rows.RowText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * CSV and TSV. Cells stay bytes throughout. Unless an input's {@link Quoting} is given, they are
 * quoted as in RFC 4180, a null is an empty cell, and an empty string is {@code ""}.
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
  private final CsvCells cells;
  private final boolean hasNullText;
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
    cells = new CsvCells(quoting, delimiter);
    hasNullText = quoting.hasEmptyStrings();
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
        if (row.isNull(i) && hasNullText) {
          cells.appendNull(out);
        } else if (row.kind(i) == RowText.Kind.NUMBER && !row.isNull(i)) {
          cells.append(row.bytes(), row.start(i), row.endExclusive(i), out);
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
      cells.append(bytes, start, end, out);
      return;
    }
    out.append(QUOTE);
    if (FORMULA_START.matcher(new String(bytes, start, end - start, UTF_8)).lookingAt()) {
      out.append((byte) '\'');
    }
    cells.finishQuoted(bytes, start, end, out);
  }

}
