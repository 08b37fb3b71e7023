package io.overlap.spark.rows;

import io.overlap.model.UsageException;
import io.overlap.model.internal.KeyColumn;
import io.overlap.model.internal.KeySchema;
import java.util.UUID;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Converts between the types of key columns and Spark's data types. */
public final class KeyTypes {
  private KeyTypes() {}

  /**
   * The key column for a Spark field, whose metadata may refine a string's type. Throws if its type
   * cannot be a key.
   */
  public static KeyColumn column(String name, StructField field) {
    KeyColumn plain = column(name, field.dataType());
    if (plain.type() != KeyColumn.Type.STRING) {
      return plain;
    }
    if (CharVarcharUtils.getRawType(field.metadata()).exists(CharType.class::isInstance)
        || field.dataType() instanceof CharType) {
      return KeyColumn.of(name, KeyColumn.Type.CHAR);
    }
    return TextType.of(field.metadata())
        .map(type -> KeyColumn.of(name, KeyColumn.Type.valueOf(type.name())))
        .orElse(plain);
  }

  /** The key column for a Spark column. Throws if its type cannot be a key. */
  public static KeyColumn column(String name, DataType sparkType) {
    if (sparkType instanceof DecimalType decimal) {
      return KeyColumn.decimal(name, decimal.precision(), decimal.scale());
    }
    if (sparkType instanceof StringType || sparkType.equals(DataTypes.NullType)) {
      return KeyColumn.of(name, KeyColumn.Type.STRING);
    }
    for (KeyColumn.Type type : KeyColumn.Type.values()) {
      if (type != KeyColumn.Type.DECIMAL && sparkType(KeyColumn.of(name, type)).equals(sparkType)) {
        return KeyColumn.of(name, type);
      }
    }
    throw new UsageException(
        "The column '%s' has the type %s, which cannot be a key%s"
            .formatted(name, sparkType.simpleString(), remedy(name, sparkType)));
  }

  private static String remedy(String name, DataType type) {
    if (type.equals(DataTypes.FloatType) || type.equals(DataTypes.DoubleType)) {
      return (": floating-point numbers that print alike may differ. Choose other columns with"
              + " --key, or fix the digits with --key-expr 'cast(%s as decimal(18,4))'.")
          .formatted(name);
    }
    if (type instanceof StructType struct && struct.length() > 0) {
      return ": it is nested. Name its fields, as in --key %s.%s, or use --key-expr 'to_json(%s)'."
          .formatted(name, struct.fieldNames()[0], name);
    }
    if (type instanceof ArrayType || type instanceof MapType) {
      return ": it is nested. Choose other columns with --key, or use --key-expr 'to_json(%s)'."
          .formatted(name);
    }
    return ". Choose other columns with --key, or use --key-expr 'cast(%s as string)'."
        .formatted(name);
  }

  /** The Spark schema of a result with this key. */
  public static StructType sparkSchema(KeySchema key) {
    return new StructType(
        key.columns().stream()
            .map(
                column -> new StructField(column.name(), sparkType(column), true, metadata(column)))
            .toArray(StructField[]::new));
  }

  private static Metadata metadata(KeyColumn column) {
    return switch (column.type()) {
      case UUID, NANOS, NANOS_NTZ, TIME -> TextType.valueOf(column.type().name()).metadata();
      default -> Metadata.empty();
    };
  }

  static DataType sparkType(KeyColumn column) {
    return switch (column.type()) {
      case BYTE -> DataTypes.ByteType;
      case SHORT -> DataTypes.ShortType;
      case INT -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case STRING, CHAR, UUID, NANOS, NANOS_NTZ, TIME -> DataTypes.StringType;
      case BOOLEAN -> DataTypes.BooleanType;
      case DECIMAL -> DataTypes.createDecimalType(column.precision(), column.scale());
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampType;
      case TIMESTAMP_NTZ -> DataTypes.TimestampNTZType;
      case BINARY -> DataTypes.BinaryType;
    };
  }
}
