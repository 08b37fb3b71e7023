package io.overlap.spark.values;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Values whose class says what they are, unlike those of Spark's rows, where a date is an int. A
 * plain value is a {@code UTF8String}, a {@code Boolean}, a {@code Number}, a {@code byte[]}, a
 * {@code UUID}, one of {@code java.time}, a {@code List}, or a {@code Map} by name. A JSON number
 * that is too long to compute with is Jackson's {@code RawValue}.
 */
public final class PlainValues {
  private PlainValues() {}

  /** The value at an index of a row or an array, whose field has the metadata {@code marks}. */
  public static @Nullable Object at(
      SpecializedGetters values, int index, DataType type, Metadata marks) {
    return values.isNullAt(index) ? null : of(values.get(index, type), type, marks);
  }

  /** From a value as an {@link InternalRow} holds it. Only JSON's null gives null. */
  public static @Nullable Object of(Object value, DataType type, Metadata marks) {
    if (type instanceof StringType) {
      return JsonMark.MIXED.isOn(marks) ? JsonText.parse((UTF8String) value) : value;
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    } else if (type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof BinaryType) {
      return value;
    } else if (type instanceof DateType) {
      return LocalDate.ofEpochDay((Integer) value);
    } else if (type instanceof TimestampType) {
      return DateTimeUtils.microsToInstant((Long) value);
    } else if (type instanceof TimestampNTZType) {
      return DateTimeUtils.microsToLocalDateTime((Long) value);
    } else if (type instanceof ArrayType array) {
      return elements((ArrayData) value, array.elementType(), marks);
    } else if (type instanceof StructType struct) {
      return fields((InternalRow) value, struct);
    } else if (type instanceof MapType map) {
      return entries((MapData) value, map, marks);
    } else if (isVariant(type)) {
      return JsonText.parse(UTF8String.fromString(value.toString()));
    }
    return new Cast(new Literal(value, type), DataTypes.StringType, Option.apply("UTC"))
        .eval(InternalRow.empty());
  }

  /** Spark 3.5 lacks the class of this type. */
  public static boolean isVariant(DataType type) {
    return type.typeName().equals("variant");
  }

  private static List<@Nullable Object> elements(ArrayData array, DataType type, Metadata marks) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < array.numElements(); i++) {
      elements.add(at(array, i, type, marks));
    }
    return elements;
  }

  private static Map<String, @Nullable Object> fields(InternalRow row, StructType type) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < type.length(); i++) {
      StructField field = type.fields()[i];
      put(fields, field.name(), at(row, i, field.dataType(), field.metadata()));
    }
    return fields;
  }

  private static Map<String, @Nullable Object> entries(MapData map, MapType type, Metadata marks) {
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < map.numElements(); i++) {
      Object key = at(map.keyArray(), i, type.keyType(), Metadata.empty());
      put(
          entries,
          ValueText.nested(Objects.requireNonNull(key)),
          at(map.valueArray(), i, type.valueType(), marks));
    }
    return entries;
  }

  /** Adds an entry. A name that is taken gets underscores, so that no value is lost. */
  public static void put(Map<String, @Nullable Object> into, String name, @Nullable Object value) {
    String free = name;
    while (into.containsKey(free)) {
      free += "_";
    }
    into.put(free, value);
  }
}
