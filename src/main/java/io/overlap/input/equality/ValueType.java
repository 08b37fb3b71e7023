package io.overlap.input.equality;

import io.overlap.input.records.ColumnNames;
import io.overlap.input.table.FieldMarks;
import io.overlap.spark.rows.NestedTypes;
import io.overlap.spark.rows.TextType;
import io.overlap.spark.values.JsonMark;
import io.overlap.spark.values.PlainValues;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** What the values of a column or a nested field are, by Spark's type and the field's metadata. */
public final class ValueType implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The type of a column that a table lacks. */
  public static final ValueType NULL = of(DataTypes.NullType);

  static final ValueType NUMBER = of(DataTypes.LongType);
  static final ValueType ANY = new ValueType(DataTypes.StringType, JsonMark.MIXED.metadata(), true);

  /** Where two tables have different kinds, both are read as the later one. */
  enum Kind {
    NULL,
    TEXT,
    JSON_STRING,
    /** Text whose spaces at the end are padding. */
    CHAR,
    /** Each value has its own JSON type. */
    ANY,
    BOOLEAN,
    NUMBER,
    FLOAT,
    DOUBLE,
    /** Such as an interval, which is compared by the text of Spark's cast. */
    OTHER,
    BINARY,
    UUID,
    DATE,
    TIME,
    INSTANT,
    ARRAY,
    STRUCT,
    MAP
  }

  final DataType type;
  final Metadata marks;
  final Kind kind;
  final boolean isInsideAnother;
  final boolean isFromJson;
  // A struct's fields; an array's element; or a map's value and then its key.
  private final List<ValueType> parts;
  private final Map<String, Integer> fieldByName = new HashMap<>();
  private final Map<String, Integer> fieldByFoldedName = new HashMap<>();

  private ValueType(DataType type, Metadata marks, boolean isInsideAnother) {
    this.type = type;
    this.marks = marks;
    this.isInsideAnother = isInsideAnother;
    isFromJson = JsonMark.of(marks).isPresent() || PlainValues.isVariant(type);
    kind = kindOf(type, marks);
    if (type instanceof StructType struct) {
      parts =
          Stream.of(struct.fields())
              .map(field -> new ValueType(field.dataType(), field.metadata(), true))
              .toList();
      for (int i = 0; i < parts.size(); i++) {
        fieldByName.putIfAbsent(struct.fields()[i].name(), i);
        fieldByFoldedName.putIfAbsent(ColumnNames.folded(struct.fields()[i].name()), i);
      }
    } else if (type instanceof MapType map) {
      parts =
          List.of(
              new ValueType(map.valueType(), marks, true),
              new ValueType(map.keyType(), Metadata.empty(), true));
    } else {
      parts =
          type instanceof ArrayType array
              ? List.of(new ValueType(array.elementType(), marks, true))
              : List.of();
    }
  }

  public static ValueType of(StructField column) {
    return new ValueType(column.dataType(), column.metadata(), false);
  }

  static ValueType of(DataType type) {
    return new ValueType(type, Metadata.empty(), false);
  }

  /** Whether text is to be read as the other table's type. */
  boolean isText() {
    return kind == Kind.TEXT || kind == Kind.CHAR;
  }

  Canonical.Written written() {
    if (isText()) {
      return Canonical.Written.TEXT;
    }
    return isFromJson ? Canonical.Written.JSON : Canonical.Written.TYPED;
  }

  boolean isString() {
    return isText() || kind == Kind.JSON_STRING;
  }

  boolean isNumber() {
    return type instanceof NumericType;
  }

  boolean isNested() {
    return kind.compareTo(Kind.ARRAY) >= 0;
  }

  /** Whether JSON spells every value as a string. */
  boolean isStringInJson() {
    return isString() || (kind.compareTo(Kind.OTHER) >= 0 && !isNested());
  }

  /** Whether a tolerance can apply to the values, or to some inside them. */
  public boolean mayHoldNumbers() {
    return isString() || !(isStringInJson() || kind == Kind.BOOLEAN);
  }

  /** The type as which the values of this and {@code other} are read. */
  public ValueType or(ValueType other) {
    return other.kind.compareTo(kind) > 0 ? other : this;
  }

  /** The type of an array's elements or a map's values. */
  ValueType element() {
    return kind == Kind.ARRAY || kind == Kind.MAP ? parts.get(0) : ANY;
  }

  ValueType key() {
    return parts.get(1);
  }

  List<String> fieldNames() {
    return type instanceof StructType struct ? List.of(struct.fieldNames()) : List.of();
  }

  /** The type of a struct's field, where -1 is one that it lacks. */
  ValueType field(int index) {
    return index < 0 ? NULL : parts.get(index);
  }

  /** The index of a struct's field, or -1. In JSON, only the exact name finds it. */
  int indexOf(String name) {
    Integer exact = fieldByName.get(name);
    if (exact != null || isFromJson || fieldByName.isEmpty()) {
      return exact == null ? -1 : exact;
    }
    return fieldByFoldedName.getOrDefault(ColumnNames.folded(name), -1);
  }

  String nameOf(int index) {
    return ((StructType) type).fields()[index].name();
  }

  /**
   * The names on the way to a nested field, such as {@code a.b}, as this type spells them. The way
   * leads through arrays and the values of maps.
   */
  public Optional<List<String>> path(String dotted) {
    if (kind == Kind.ANY) {
      return Optional.of(List.of(dotted.split("\\.", -1)));
    }
    if (!(type instanceof StructType struct)) {
      return isNested() ? element().path(dotted) : Optional.empty();
    }
    return new ColumnNames(struct, "A struct")
        .firstOf(dotted)
        .flatMap(
            first ->
                (first.rest() == null
                        ? Optional.of(List.<String>of())
                        : field(first.index()).path(first.rest()))
                    .map(
                        rest ->
                            Stream.concat(Stream.of(nameOf(first.index())), rest.stream())
                                .toList()));
  }

  /** The type at the end of a {@link #path}. */
  public ValueType at(List<String> path) {
    if (path.isEmpty() || !isNested()) {
      return this;
    }
    return kind == Kind.STRUCT
        ? field(indexOf(path.get(0))).at(path.subList(1, path.size()))
        : element().at(path);
  }

  /** The dotted names of the innermost fields of a column of this type. */
  public Stream<String> leaves(String name) {
    if (kind != Kind.STRUCT) {
      return isNested() ? element().leaves(name) : Stream.of(name);
    }
    return fieldNames().stream().flatMap(field -> field(indexOf(field)).leaves(name + "." + field));
  }

  @Nullable Object plain(Object value) {
    return PlainValues.of(value, type, marks);
  }

  /** For a message. */
  public String kindName() {
    return type instanceof StringType ? kind.name().toLowerCase(Locale.ROOT) : toString();
  }

  @Override
  public String toString() {
    return type.simpleString();
  }

  private static Kind kindOf(DataType type, Metadata marks) {
    if (marks.equals(FieldMarks.UNTYPED) && NestedTypes.of(type).equals(type)) {
      return Kind.NULL;
    } else if (type instanceof StringType) {
      return kindOfString(marks);
    } else if (type instanceof FloatType) {
      return Kind.FLOAT;
    } else if (type instanceof DoubleType) {
      return Kind.DOUBLE;
    } else if (type instanceof NumericType) {
      return Kind.NUMBER;
    } else if (type instanceof BooleanType) {
      return Kind.BOOLEAN;
    } else if (type instanceof BinaryType) {
      return Kind.BINARY;
    } else if (type instanceof DateType) {
      return Kind.DATE;
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return Kind.INSTANT;
    } else if (type instanceof ArrayType) {
      return Kind.ARRAY;
    } else if (type instanceof StructType) {
      return Kind.STRUCT;
    } else if (type instanceof MapType) {
      return Kind.MAP;
    } else if (type instanceof NullType) {
      return Kind.NULL;
    }
    return PlainValues.isVariant(type) ? Kind.ANY : Kind.OTHER;
  }

  private static Kind kindOfString(Metadata marks) {
    Optional<TextType> stored = TextType.of(marks);
    if (stored.isPresent()) {
      return switch (stored.get()) {
        case UUID -> Kind.UUID;
        case TIME -> Kind.TIME;
        case NANOS, NANOS_NTZ -> Kind.INSTANT;
      };
    }
    if (CharVarcharUtils.getRawType(marks).exists(CharType.class::isInstance)) {
      return Kind.CHAR;
    }
    return JsonMark.of(marks)
        .map(mark -> mark == JsonMark.MIXED ? Kind.ANY : Kind.JSON_STRING)
        .orElse(Kind.TEXT);
  }
}
