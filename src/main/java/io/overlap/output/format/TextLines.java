package io.overlap.output.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.OutputFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** The text format: the bytes of a key or of a row's one cell, then a line feed. */
public final class TextLines implements LineFormat {
  private static final long serialVersionUID = 1L;
  private static final String OTHER_FORMATS =
      "Write it with --output-format csv, jsonl or parquet.";

  private final String suffix;

  /** Lines that are already in {@code format}. */
  public TextLines(OutputFormat format) {
    suffix = format.suffix();
  }

  /** Keys that hold no line break. */
  public static EncodedResult encode(JavaRDD<KeyBatch> keys) {
    return new EncodedResult(keys.map(TextLines::lines), new byte[0], OutputFormat.TEXT.suffix());
  }

  /** Passes the keys through, and fails at the first that holds a line break. */
  public static JavaRDD<KeyBatch> checked(JavaRDD<KeyBatch> batches) {
    return checked(batches, OTHER_FORMATS);
  }

  /**
   * Passes the keys through, and fails at the first that holds a line break, with {@code wayOut} as
   * the advice.
   */
  public static JavaRDD<KeyBatch> checked(JavaRDD<KeyBatch> batches, String wayOut) {
    return batches.map(
        keys -> {
          for (int i = 0; i < keys.size(); i++) {
            checkOneLine(keys.bytes(), keys.offset(i), keys.offset(i) + keys.length(i), wayOut);
          }
          return keys;
        });
  }

  @Override
  public String suffix() {
    return suffix;
  }

  @Override
  public Writer writer(List<String> names) {
    return (row, out) -> appendLine(row.bytes(), row.start(0), row.endExclusive(0), out);
  }

  private static void appendLine(byte[] bytes, int start, int end, KeyBuffer out) {
    checkOneLine(bytes, start, end, OTHER_FORMATS);
    out.append(bytes, start, end - start);
    out.append((byte) '\n');
  }

  private static void checkOneLine(byte[] bytes, int start, int end, String wayOut) {
    for (int at = start; at < end; at++) {
      if (bytes[at] == '\n' || bytes[at] == '\r') {
        throw new UsageException(
            "Text cannot hold %s, which has a line break. %s"
                .formatted(
                    Printable.excerpt(new String(bytes, start, end - start, UTF_8)), wayOut));
      }
    }
  }

  private static Chunk lines(KeyBatch keys) {
    int totalBytes = keys.size();
    for (int i = 0; i < keys.size(); i++) {
      totalBytes += keys.length(i);
    }
    byte[] lines = new byte[totalBytes];
    int at = 0;
    for (int i = 0; i < keys.size(); i++) {
      System.arraycopy(keys.bytes(), keys.offset(i), lines, at, keys.length(i));
      at += keys.length(i);
      lines[at++] = '\n';
    }
    return new Chunk(keys.size(), lines);
  }
}
