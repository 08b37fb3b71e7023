package io.overlap.output;

import io.overlap.kernel.KeyBatch;
import io.overlap.model.OutputFormat;
import org.apache.spark.api.java.JavaRDD;

/** The text format: each key's bytes, then a line feed. */
public final class TextLines {
  private TextLines() {}

  public static Encoded encode(JavaRDD<KeyBatch> keys) {
    return new Encoded(keys.map(TextLines::lines), new byte[0], OutputFormat.TEXT.suffix());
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
