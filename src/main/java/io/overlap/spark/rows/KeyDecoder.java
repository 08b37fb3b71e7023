package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyParts;
import io.overlap.model.internal.KeySchema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Decodes the bytes of keys into typed rows, whose schema is {@link KeyTypes#sparkSchema}. */
public final class KeyDecoder {
  private KeyDecoder() {}

  /** A new row that shares nothing with {@code bytes}. An empty part is null. */
  public static InternalRow row(KeySchema key, byte[] bytes, int offset, int length) {
    byte[][] parts = KeyParts.split(bytes, offset, length, key.size());
    var values = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      if (parts[i].length > 0) {
        values[i] = TextForms.parse(key.column(i), parts[i]);
      }
    }
    return new GenericInternalRow(values);
  }
}
