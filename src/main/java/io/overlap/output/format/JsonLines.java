package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.Utf8;
import io.overlap.model.OutputFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.RowText;
import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.ValueText;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;

/** A JSON object a line, with every column in it. */
final class JsonLines implements LineFormat {
  private static final long serialVersionUID = 1L;

  @Override
  public String suffix() {
    return OutputFormat.JSONL.suffix();
  }

  @Override
  public Writer writer(List<String> names) {
    byte[][] fields = new byte[names.size()][];
    for (int i = 0; i < fields.length; i++) {
      var field = new KeyBuffer();
      field.append(i == 0 ? "{" : ",");
      appendString(names.get(i), field);
      field.append(":");
      fields[i] = field.toByteArray();
    }
    return (row, out) -> {
      for (int i = 0; i < fields.length; i++) {
        out.append(fields[i], 0, fields[i].length);
        appendValue(row, i, out);
      }
      out.append("}\n");
    };
  }

  private static void appendValue(RowText row, int column, KeyBuffer out) {
    int start = row.start(column);
    int end = row.endExclusive(column);
    if (row.isNull(column)) {
      out.append("null");
    } else if (row.kind(column) == RowText.Kind.JSON || isFiniteNumber(row, column)) {
      out.append(row.bytes(), start, end - start);
    } else {
      String text = new String(row.bytes(), start, end - start, UTF_8);
      if (!Utf8.isValid(row.bytes(), start, end)) {
        throw new UsageException(
            "JSON cannot hold %s, which is not UTF-8. Write it with --output-format csv or parquet."
                .formatted(Printable.excerpt(text)));
      }
      if (row.kind(column) == RowText.Kind.MIXED) {
        out.append(ValueText.json(JsonText.parse(UTF8String.fromString(text))));
      } else {
        appendString(text, out);
      }
    }
  }

  private static boolean isFiniteNumber(RowText row, int column) {
    return row.kind(column) == RowText.Kind.NUMBER
        && Character.isDigit(row.bytes()[row.endExclusive(column) - 1]);
  }

  private static void appendString(String text, KeyBuffer out) {
    byte[] escaped = JsonStringEncoder.getInstance().quoteAsUTF8(text);
    out.append((byte) '"');
    out.append(escaped, 0, escaped.length);
    out.append((byte) '"');
  }
}
