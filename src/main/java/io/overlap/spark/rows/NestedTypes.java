package io.overlap.spark.rows;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;

/**
 * Reaches the innermost elements of arrays and maps, which have no field to carry their metadata.
 */
public final class NestedTypes {
  private NestedTypes() {}

  /** The type of the innermost elements or values; {@code type} itself if it holds none. */
  public static DataType of(DataType type) {
    if (type instanceof ArrayType array) {
      return of(array.elementType());
    }
    return type instanceof MapType map ? of(map.valueType()) : type;
  }

  /** {@code type} with {@code leaf} in place of what {@link #of} gives. */
  public static DataType with(DataType type, DataType leaf) {
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(with(array.elementType(), leaf));
    }
    return type instanceof MapType map
        ? DataTypes.createMapType(map.keyType(), with(map.valueType(), leaf))
        : leaf;
  }

  /** {@code value}, of {@code type}, with each innermost element or value changed. */
  public static Column map(Column value, DataType type, UnaryOperator<Column> change) {
    if (type instanceof ArrayType array) {
      return functions.transform(value, element -> map(element, array.elementType(), change));
    }
    return type instanceof MapType map
        ? functions.transform_values(value, (key, element) -> map(element, map.valueType(), change))
        : change.apply(value);
  }
}
