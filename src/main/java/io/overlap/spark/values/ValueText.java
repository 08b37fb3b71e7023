package io.overlap.spark.values;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.util.RawValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spells {@link PlainValues} without loss: for keys, for results in CSV and JSON, and for
 * comparing. Saved filters hash the text of keys, so it never changes.
 */
public final class ValueText {
  private static final DateTimeFormatter NESTED_TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 6, 9, true)
          .toFormatter(Locale.ROOT);

  private ValueText() {}

  /** A string stays as it is, even if it is not UTF-8. */
  public static UTF8String of(Object value) {
    return value instanceof UTF8String text ? text : UTF8String.fromString(string(value));
  }

  /** A nested value is JSON, and a time without a zone is taken to be in UTC. */
  public static String string(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Double number) {
      // Unlike Java 17's, this text is always the shortest.
      return NumberOutput.toString(number, true);
    } else if (value instanceof Float number) {
      return NumberOutput.toString(number, true);
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC).toString();
    } else if (value instanceof LocalTime time) {
      // LocalTime leaves out seconds that are zero.
      return time.getSecond() == 0 && time.getNano() == 0 ? time + ":00" : time.toString();
    } else if (value instanceof RawValue number) {
      return number.rawValue().toString();
    }
    return value instanceof List || value instanceof Map ? json(value) : value.toString();
  }

  /** JSON has no NaN and no infinity, so those are strings. */
  public static String json(@Nullable Object value) {
    var out = new StringBuilder();
    appendJson(value, out);
    return out.toString();
  }

  /** Inside a nested value, bytes and times are spelled as Spark's {@code from_json} reads them. */
  static String nested(Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof Instant time) {
      return NESTED_TIME.format(time.atOffset(ZoneOffset.UTC)) + "Z";
    }
    return value instanceof LocalDateTime time ? NESTED_TIME.format(time) : string(value);
  }

  static boolean isJsonString(Object value) {
    if (value instanceof Double || value instanceof Float) {
      return !Double.isFinite(((Number) value).doubleValue());
    }
    return !(value instanceof Number
        || value instanceof RawValue
        || value instanceof Boolean
        || value instanceof List
        || value instanceof Map);
  }

  private static void appendJson(@Nullable Object value, StringBuilder out) {
    if (value instanceof List<?> elements) {
      String separator = "";
      out.append('[');
      for (Object element : elements) {
        appendJson(element, out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (value instanceof Map<?, ?> fields) {
      String separator = "";
      out.append('{');
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        appendJson(field.getKey(), out.append(separator));
        appendJson(field.getValue(), out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (value != null && isJsonString(value)) {
      JsonStringEncoder.getInstance().quoteAsString(nested(value), out.append('"'));
      out.append('"');
    } else {
      out.append(value == null ? "null" : string(value));
    }
  }
}
