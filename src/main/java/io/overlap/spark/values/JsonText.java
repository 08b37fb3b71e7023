package io.overlap.spark.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value of any type in a string. It is the value's JSON, except that a string has quotes
 * only if it would be JSON without them. So 5 and "5" stay apart, and a word stays as it is.
 */
public final class JsonText {
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          // Python writes NaN and Infinity.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private static final Set<String> WORDS = Set.of("true", "false", "null", "NaN", "Infinity");

  private JsonText() {}

  /** The text of one of the {@link PlainValues}. */
  public static UTF8String of(Object value) {
    if (value instanceof Double number && !Double.isFinite(number)) {
      return ValueText.of(number);
    }
    UTF8String text = ValueText.of(value);
    return !ValueText.isJsonString(value) || text.equals(parse(text))
        ? text
        : UTF8String.fromString(ValueText.json(text));
  }

  /** The reverse of {@link #of}. Text that is not one whole JSON value is a string. */
  public static @Nullable Object parse(UTF8String text) {
    byte[] bytes = text.getBytes();
    if (bytes.length == 0
        || ("\"[{-0123456789".indexOf(bytes[0]) < 0 && !WORDS.contains(text.toString()))) {
      return text;
    }
    try (JsonParser parser = FACTORY.createParser(bytes)) {
      parser.nextToken();
      Object value = read(parser);
      return parser.nextToken() == null ? value : text;
    } catch (IOException notJson) {
      return text;
    }
  }

  /** The UTF-8 of {@code text}. Half a surrogate pair would become a question mark, so it fails. */
  public static UTF8String encoded(JsonParser parser, String text) throws JsonParseException {
    byte[] bytes = text.getBytes(UTF_8);
    if (!text.equals(new String(bytes, UTF_8))) {
      throw new JsonParseException(parser, "half of a surrogate pair");
    }
    return UTF8String.fromBytes(bytes);
  }

  /** The value at which {@code parser} stands, as one of the {@link PlainValues}. */
  public static @Nullable Object read(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          parser.nextToken();
          fields.put(encoded(parser, name).toString(), read(parser));
        }
        yield fields;
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          elements.add(read(parser));
        }
        yield elements;
      }
      case VALUE_STRING -> encoded(parser, parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser.getText());
      default -> null;
    };
  }

  private static Object number(String text) {
    BigDecimal exact = TextReading.number(text);
    if (exact != null) {
      return exact;
    }
    Double nonFinite = TextReading.nonFinite(text);
    return nonFinite != null ? nonFinite : new RawValue(text);
  }
}
