package io.overlap.output.format;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.spark.rows.RowText;
import java.io.Serializable;
import java.util.List;

/** A format in which each row is encoded independently of the others. */
public interface LineFormat extends Serializable {
  /** The suffix of a part file. */
  String suffix();

  /** What a file of these columns starts with. */
  default byte[] header(List<String> names) {
    return new byte[0];
  }

  /** A writer for one task. It takes the first cells of each row, one for each name. */
  Writer writer(List<String> names);

  /** Appends a row with its line end. */
  @FunctionalInterface
  interface Writer {
    void append(RowText row, KeyBuffer out);
  }
}
