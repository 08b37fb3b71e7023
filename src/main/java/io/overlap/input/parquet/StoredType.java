package io.overlap.input.parquet;

import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.DataType;

/** The kinds of Parquet column whose pages can be read, and {@link #OTHER} for the rest. */
public enum StoredType {
  BYTES("string", "binary"),
  INT("byte", "short", "integer", "long"),
  UNSIGNED_INT("short", "integer", "long"),
  LONG("long"),
  DATE("date"),
  FLOAT("float"),
  DOUBLE("double"),
  OTHER;

  @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
  private final List<String> sparkTypes;

  StoredType(String... sparkTypes) {
    this.sparkTypes = List.of(sparkTypes);
  }

  static StoredType of(Type column) {
    if (!column.isPrimitive() || column.isRepetition(Type.Repetition.REPEATED)) {
      return OTHER;
    }
    LogicalTypeAnnotation logical = column.getLogicalTypeAnnotation();
    boolean isInteger = logical == null || logical instanceof IntLogicalTypeAnnotation;
    boolean isUnsigned = logical instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
    return switch (column.asPrimitiveType().getPrimitiveTypeName()) {
      case BINARY ->
          logical == null || logical.equals(LogicalTypeAnnotation.stringType()) ? BYTES : OTHER;
      case INT32 ->
          LogicalTypeAnnotation.dateType().equals(logical)
              ? DATE
              : isUnsigned ? UNSIGNED_INT : isInteger ? INT : OTHER;
      case INT64 -> isInteger && !isUnsigned ? LONG : OTHER;
      case FLOAT -> logical == null ? FLOAT : OTHER;
      case DOUBLE -> logical == null ? DOUBLE : OTHER;
      default -> OTHER;
    };
  }

  /** Whether its values are those of Spark's {@code type} as they stand. */
  boolean gives(DataType type) {
    return sparkTypes.contains(type.typeName());
  }

  /** What a plain value takes or, for bytes, the length before it. */
  int width() {
    return this == LONG || this == DOUBLE ? Long.BYTES : Integer.BYTES;
  }
}
