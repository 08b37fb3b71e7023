package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.spark.values.JsonMark;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The values of one row as text, without loss. Each has the same text form as in a key, except that
 * a decimal keeps its trailing zeros. Nested values are JSON.
 */
public final class RowText {
  /** What a cell's text is. */
  public enum Kind {
    TEXT,
    /** Digits, or for floating point also {@code NaN} or an infinity. */
    NUMBER,
    /** A boolean or a nested value. */
    JSON,
    /** A {@link io.overlap.spark.values.JsonText}. */
    MIXED
  }

  private final TextForms.Writer[] writers;
  private final Kind[] kinds;
  private final int[] starts;
  private final boolean[] nulls;
  private final KeyBuffer text = new KeyBuffer();

  public RowText(StructType schema) {
    StructField[] fields = schema.fields();
    writers = new TextForms.Writer[fields.length];
    kinds = new Kind[fields.length];
    for (int i = 0; i < fields.length; i++) {
      writers[i] = writer(fields[i]);
      kinds[i] = kindOf(fields[i]);
    }
    starts = new int[fields.length + 1];
    nulls = new boolean[fields.length];
  }

  /** Takes the next row's values. */
  public void read(InternalRow row) {
    text.truncate(0);
    for (int i = 0; i < writers.length; i++) {
      nulls[i] = row.isNullAt(i);
      if (!nulls[i]) {
        writers[i].append(row, i, text);
      }
      starts[i + 1] = text.length();
    }
  }

  public int size() {
    return writers.length;
  }

  public Kind kind(int column) {
    return kinds[column];
  }

  public boolean isNull(int column) {
    return nulls[column];
  }

  public byte[] bytes() {
    return text.bytes();
  }

  public int start(int column) {
    return starts[column];
  }

  public int endExclusive(int column) {
    return starts[column + 1];
  }

  private static TextForms.Writer writer(StructField field) {
    DataType type = field.dataType();
    return type instanceof StringType || type instanceof IntegralType || type instanceof BinaryType
        ? TextForms.writer(KeyTypes.column("", type))
        : TextForms.writer(type, field.metadata());
  }

  private static Kind kindOf(StructField field) {
    DataType type = field.dataType();
    if (type instanceof NumericType) {
      return Kind.NUMBER;
    }
    if (isNested(type) || type instanceof BooleanType) {
      return Kind.JSON;
    }
    return JsonMark.MIXED.isOn(field.metadata()) ? Kind.MIXED : Kind.TEXT;
  }

  /** Whether values of the type hold other values. */
  public static boolean isNested(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }
}
