package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.Varints;
import io.overlap.kernel.keys.Words;
import java.io.Serializable;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Rows with no padding, for a shuffle: {@code | a bit for each field that is null | each other
 * field |}. An integer is a zigzag varint, a float or a double is its bits, and a value of varying
 * length follows that length as a varint. Equal rows of one schema have equal bytes, whatever read
 * them.
 */
public final class CompactRows implements Serializable {
  private static final long serialVersionUID = 1L;

  enum Form {
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    /** Any other type that fits a word of an {@link UnsafeRow}, as that word. */
    WORD,
    /** Any other type, as the bytes that an {@link UnsafeRow} has for it. */
    BYTES
  }

  private static final Map<DataType, Form> FORMS =
      Map.of(
          DataTypes.IntegerType, Form.INT,
          DataTypes.DateType, Form.INT,
          DataTypes.LongType, Form.LONG,
          DataTypes.TimestampType, Form.LONG,
          DataTypes.TimestampNTZType, Form.LONG,
          DataTypes.FloatType, Form.FLOAT,
          DataTypes.DoubleType, Form.DOUBLE,
          DataTypes.StringType, Form.STRING,
          DataTypes.BinaryType, Form.BINARY);

  private final Form[] forms;

  public CompactRows(StructType schema) {
    forms = formsOf(schema);
  }

  static Form[] formsOf(StructType schema) {
    return Stream.of(schema.fields())
        .map(
            field ->
                FORMS.getOrDefault(
                    field.dataType(),
                    UnsafeRow.isFixedLength(field.dataType()) ? Form.WORD : Form.BYTES))
        .toArray(Form[]::new);
  }

  static int nullBytes(Form[] forms) {
    return (forms.length + Byte.SIZE - 1) / Byte.SIZE;
  }

  /** A new row with the values of one of {@code rows}. */
  public UnsafeRow at(KeyBatch rows, int index) {
    byte[] bytes = rows.bytes();
    int start = rows.offset(index);
    var out = new UnsafeRowWriter(forms.length, rows.length(index) + Long.BYTES * forms.length);
    out.reset();
    int at = start + nullBytes(forms);
    for (int i = 0; i < forms.length; i++) {
      if ((bytes[start + i / Byte.SIZE] >> (i % Byte.SIZE) & 1) == 1) {
        out.setNullAt(i);
      } else if (forms[i] == Form.FLOAT) {
        out.write(i, Words.getInt(bytes, at));
        at += Integer.BYTES;
      } else if (forms[i] == Form.DOUBLE) {
        out.write(i, Words.getLong(bytes, at));
        at += Long.BYTES;
      } else {
        long number = Varints.get(bytes, at);
        at = Varints.endOf(bytes, at);
        long signed = (number >>> 1) ^ -(number & 1);
        switch (forms[i]) {
          case INT -> out.write(i, (int) signed);
          case LONG, WORD -> out.write(i, signed);
          default -> {
            out.write(i, bytes, at, (int) number);
            at += (int) number;
          }
        }
      }
    }
    return out.getRow();
  }
}
