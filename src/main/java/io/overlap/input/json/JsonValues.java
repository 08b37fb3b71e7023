package io.overlap.input.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.overlap.spark.values.JsonMark;
import io.overlap.spark.values.JsonText;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** JSON values as Spark's rows hold them, in the types that {@link JsonShape} chose. */
final class JsonValues {
  private JsonValues() {}

  /**
   * Puts the fields of the object at which {@code parser} stands in {@code row}, from a field on.
   */
  static void readObject(JsonParser parser, StructType type, InternalRow row, int firstOrdinal)
      throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      int index = type.fieldIndex(name);
      StructField field = type.fields()[index];
      row.update(firstOrdinal + index, read(parser, field.dataType(), field.metadata()));
    }
  }

  private static @Nullable Object read(JsonParser parser, DataType type, Metadata marks)
      throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_NULL) {
      return null;
    }
    if (type instanceof StructType struct) {
      var row = new GenericInternalRow(struct.length());
      readObject(parser, struct, row, 0);
      return row;
    }
    if (type instanceof ArrayType array) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(read(parser, array.elementType(), marks));
      }
      return new GenericArrayData(elements.toArray());
    }
    if (type instanceof DecimalType decimal) {
      return Decimal.apply(new BigDecimal(parser.getText()), decimal.precision(), decimal.scale());
    }
    if (type.equals(DataTypes.LongType)) {
      return parser.getLongValue();
    }
    if (type.equals(DataTypes.BooleanType)) {
      return parser.getBooleanValue();
    }
    if (JsonMark.MIXED.isOn(marks)) {
      return JsonText.of(Objects.requireNonNull(JsonText.read(parser)));
    }
    return JsonText.encoded(
        parser, parser.currentToken().isStructStart() ? asJson(parser) : parser.getText());
  }

  private static String asJson(JsonParser parser) throws IOException {
    var text = new StringWriter();
    try (JsonGenerator out = JsonText.FACTORY.createGenerator(text)) {
      do {
        if (parser.currentToken().isNumeric()) {
          out.writeNumber(parser.getText());
        } else {
          out.copyCurrentEvent(parser);
        }
      } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
    }
    return text.toString();
  }
}
