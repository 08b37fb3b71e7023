package io.overlap.spark.rows;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.to_json;

import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.model.internal.KeyColumn;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * The values of one row as text, without loss. Each has the same text form as in a key, except that
 * a decimal keeps its trailing zeros. Nested values are JSON.
 */
public final class RowText {
  // Spark's defaults would cut timestamps to milliseconds and leave out null fields.
  private static final Map<String, String> EXACT_JSON =
      Map.of(
          "ignoreNullFields", "false",
          "timeZone", "UTC",
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  /** What a cell's text is. */
  public enum Kind {
    TEXT,
    /** Digits, or for floating point also {@code NaN} or an infinity. */
    NUMBER,
    /** A boolean or a nested value. */
    JSON
  }

  private final TextForms.Writer[] writers;
  private final Kind[] kinds;
  private final int[] starts;
  private final boolean[] nulls;
  private final KeyBuffer text = new KeyBuffer();

  /** Reads rows that had {@code schema} before they were {@link #prepared}. */
  public RowText(StructType schema) {
    StructField[] fields = schema.fields();
    writers = new TextForms.Writer[fields.length];
    kinds = new Kind[fields.length];
    for (int i = 0; i < fields.length; i++) {
      writers[i] = writer(fields[i].dataType());
      kinds[i] = kindOf(fields[i].dataType());
    }
    starts = new int[fields.length + 1];
    nulls = new boolean[fields.length];
  }

  /** The rows, with Spark's text in place of each value whose type cannot be a key's. */
  public static JavaRDD<InternalRow> prepared(
      SparkSession spark, JavaRDD<InternalRow> rows, StructType schema) {
    StructField[] fields = schema.fields();
    if (IntStream.range(0, fields.length).allMatch(i -> hasTextForm(fields[i].dataType()))) {
      return rows;
    }
    var numbered = new StructType();
    var columns = new Column[fields.length];
    for (int i = 0; i < fields.length; i++) {
      numbered = numbered.add("c" + i, fields[i].dataType());
      columns[i] = asText(col("c" + i), fields[i].dataType());
    }
    return InternalRows.of(InternalRows.toFrame(spark, rows, numbered).select(columns));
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

  private static Column asText(Column value, DataType type) {
    if (isNested(type)) {
      return to_json(value, EXACT_JSON);
    }
    return hasTextForm(type) ? value : value.cast(DataTypes.StringType);
  }

  private static TextForms.Writer writer(DataType type) {
    if (type instanceof DecimalType decimal) {
      return (row, at, cell) ->
          cell.append(row.getDecimal(at, decimal.precision(), decimal.scale()).toPlainString());
    }
    KeyColumn column = KeyTypes.column("", hasTextForm(type) ? type : DataTypes.StringType);
    return TextForms.writer(column);
  }

  private static Kind kindOf(DataType type) {
    if (type instanceof NumericType) {
      return Kind.NUMBER;
    }
    return isNested(type) || type instanceof BooleanType ? Kind.JSON : Kind.TEXT;
  }

  /** Whether values of the type hold other values. */
  public static boolean isNested(DataType type) {
    return type instanceof StructType || type instanceof ArrayType || type instanceof MapType;
  }

  private static boolean hasTextForm(DataType type) {
    return type instanceof StringType
        || (type instanceof NumericType
            && !(type instanceof FloatType || type instanceof DoubleType))
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType
        || type instanceof BinaryType;
  }
}
