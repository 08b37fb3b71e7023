package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.Normalizer;
import io.overlap.model.Normalization;
import io.overlap.model.internal.KeySchema;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** Makes keys from the fields of rows, on one thread: text form, normalization, then joining. */
public final class KeyEncoder {
  private final TextForms.Writer[] writers;
  private final int[] ordinals;
  private final Normalizer normalizer;

  /**
   * @param columns the types of the key's fields in the rows
   * @param ordinals where in a row each of those fields is
   */
  public KeyEncoder(KeySchema columns, int[] ordinals, List<Normalization> steps) {
    this.writers =
        columns.columns().stream().map(TextForms::writer).toArray(TextForms.Writer[]::new);
    this.ordinals = ordinals.clone();
    this.normalizer = new Normalizer(steps);
  }

  /** Appends the key of {@code row}, or nothing if it is missing. */
  public void append(InternalRow row, KeyBuffer key) {
    if (writers.length == 1) {
      appendPart(row, 0, key);
    } else {
      KeyParts.append(writers.length, (part, out) -> appendPart(row, part, out), key);
    }
  }

  private void appendPart(InternalRow row, int part, KeyBuffer key) {
    if (!row.isNullAt(ordinals[part])) {
      int start = key.length();
      writers[part].append(row, ordinals[part], key);
      normalizer.applyInPlace(key, start);
    }
  }
}
