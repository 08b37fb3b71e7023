package io.overlap.input.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.overlap.spark.values.JsonMark;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What has been seen at one place in JSON records, with fields in the order in which they first
 * appeared. Spark's own inference would round numbers, or take some strings for them.
 */
final class JsonShape implements Serializable {
  private static final long serialVersionUID = 1L;

  // An object with more names than this is a map, whose names may never end.
  private static final int MAX_FIELDS = 10_000;
  private static final int MAX_DIGITS = DecimalType.MAX_PRECISION();

  private static final int OBJECT = 1;
  private static final int ARRAY = 2;
  private static final int BOOLEAN = 4;
  private static final int INTEGER = 8;
  private static final int DECIMAL = 16;
  private static final int TEXT = 32;
  private static final int OTHER_NUMBER = 64;

  private final LinkedHashMap<String, JsonShape> fields = new LinkedHashMap<>();
  private @Nullable JsonShape element;
  private int kinds;
  private boolean isMap;
  private long wholeDigits = 1;
  private long scale;

  /** Takes in the value at which {@code parser} stands. */
  void add(JsonParser parser) throws IOException {
    switch (parser.currentToken()) {
      case START_OBJECT -> {
        kinds |= OBJECT;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          parser.nextToken();
          field(name).add(parser);
        }
      }
      case START_ARRAY -> {
        kinds |= ARRAY;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          element().add(parser);
        }
      }
      case VALUE_TRUE, VALUE_FALSE -> kinds |= BOOLEAN;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> addNumber(parser);
      case VALUE_STRING -> kinds |= TEXT;
      default -> {}
    }
  }

  void add(JsonShape other) {
    kinds |= other.kinds;
    isMap |= other.isMap;
    wholeDigits = Math.max(wholeDigits, other.wholeDigits);
    scale = Math.max(scale, other.scale);
    other.fields.forEach((name, shape) -> field(name).add(shape));
    if (other.element != null) {
      element().add(other.element);
    }
  }

  boolean isMap() {
    return isMap;
  }

  /** The fields, each in a type that holds all its values exactly: text where no other does. */
  StructType typedFields() {
    return struct(JsonShape::type);
  }

  /**
   * The {@link #typedFields} with their {@link JsonMark}s, so that no value loses its own type. A
   * field that is always null has no type.
   */
  StructType markedFields() {
    return new StructType(
        fields.entrySet().stream()
            .map(
                field ->
                    new StructField(
                        field.getKey(),
                        field.getValue().markedType(),
                        true,
                        field.getValue().mark().metadata()))
            .toArray(StructField[]::new));
  }

  /** Whether some field has values of several types. */
  boolean hasMixedValues() {
    return mark() == JsonMark.MIXED
        || (element != null && element.hasMixedValues())
        || fields.values().stream().anyMatch(JsonShape::hasMixedValues);
  }

  /** The fields that a key can name. All that are not nested are text. */
  StructType keyFields() {
    return struct(JsonShape::keyType);
  }

  private DataType type() {
    return switch (kinds) {
      case OBJECT -> isStruct() ? typedFields() : DataTypes.StringType;
      case ARRAY -> DataTypes.createArrayType(element().type());
      case BOOLEAN -> DataTypes.BooleanType;
      case INTEGER -> DataTypes.LongType;
      case DECIMAL, DECIMAL | INTEGER ->
          wholeDigits + scale > MAX_DIGITS
              ? DataTypes.StringType
              : DataTypes.createDecimalType((int) (wholeDigits + scale), (int) scale);
      default -> DataTypes.StringType;
    };
  }

  private DataType markedType() {
    if (kinds == 0) {
      return DataTypes.NullType;
    }
    if (kinds == ARRAY) {
      return DataTypes.createArrayType(element().markedType());
    }
    return isStruct() ? markedFields() : type();
  }

  private JsonMark mark() {
    if (kinds == ARRAY) {
      return element().mark();
    }
    boolean isTyped =
        kinds == 0 || kinds == TEXT || isStruct() || !type().equals(DataTypes.StringType);
    return isTyped ? JsonMark.TYPED : JsonMark.MIXED;
  }

  private boolean isStruct() {
    return kinds == OBJECT && !isMap && !fields.isEmpty();
  }

  private DataType keyType() {
    if (!fields.isEmpty()) {
      return keyFields();
    }
    return kinds == ARRAY ? type() : DataTypes.StringType;
  }

  private StructType struct(Function<JsonShape, DataType> typeOf) {
    return new StructType(
        fields.entrySet().stream()
            .map(
                field ->
                    DataTypes.createStructField(
                        field.getKey(), typeOf.apply(field.getValue()), true))
            .toArray(StructField[]::new));
  }

  private JsonShape field(String name) {
    isMap |= fields.size() == MAX_FIELDS && !fields.containsKey(name);
    return isMap ? new JsonShape() : fields.computeIfAbsent(name, unseen -> new JsonShape());
  }

  private JsonShape element() {
    if (element == null) {
      element = new JsonShape();
    }
    return element;
  }

  private void addNumber(JsonParser parser) throws IOException {
    // No decimal holds NaN, an infinity, a long number or a long exponent.
    String text = parser.getText();
    int exponentAt = Math.max(text.indexOf('e'), text.indexOf('E'));
    if (!Character.isDigit(text.charAt(text.length() - 1))
        || text.length() > 2 * MAX_DIGITS
        || (exponentAt > 0 && text.length() - exponentAt > 5)) {
      kinds |= OTHER_NUMBER;
      return;
    }
    var number = new BigDecimal(text);
    boolean isLong =
        parser.currentToken() == JsonToken.VALUE_NUMBER_INT
            && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
    kinds |= isLong ? INTEGER : DECIMAL;
    wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
    scale = Math.max(scale, number.scale());
  }
}
