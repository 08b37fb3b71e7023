package io.overlap.input.equality;

import io.overlap.input.equality.ValueType.Kind;
import io.overlap.kernel.keys.Normalizer;
import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.PlainValues;
import io.overlap.spark.values.PostgresArray;
import io.overlap.spark.values.TextReading;
import io.overlap.spark.values.ValueText;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Gives one table's {@link PlainValues} the one form that all equal values have. Text is read as
 * the type that the values are compared in, and stays as it is if it cannot be.
 *
 * @param dropsNullEntries whether a map's null is the same as no entry, as it is in JSON
 */
record Canonical(Written written, boolean dropsNullEntries) implements Serializable {
  /** How a table holds its values. */
  enum Written {
    /** Strings are read as any type. */
    TEXT,
    /** Strings are read only as the types that JSON lacks. */
    JSON,
    /**
     * Strings are read only as the types that JSON lacks. A number is exact, and not a spelling of
     * a float or a double.
     */
    TYPED
  }

  // A float or a double in its normal range keeps any number of so many digits.
  private static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;
  private static final int NORMAL_SCALE = 30;

  @Nullable Object of(@Nullable Object value, ValueType as, ValueRules rules) {
    if (value instanceof UTF8String text) {
      return ofString(text, as, rules);
    } else if (value instanceof Number number) {
      return ofNumber(number, as);
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC);
    } else if (value instanceof LocalDate day && as.kind == Kind.INSTANT) {
      return day.atStartOfDay().toInstant(ZoneOffset.UTC);
    } else if (value instanceof byte[] bytes && as.kind == Kind.UUID) {
      return Objects.requireNonNullElse(TextReading.uuid(ValueText.string(bytes)), bytes);
    } else if (value instanceof List<?> elements) {
      List<@Nullable Object> canonical = new ArrayList<>();
      elements.forEach(element -> canonical.add(of(element, as.element(), rules)));
      return canonical;
    }
    return value instanceof Map<?, ?> fields ? ofFields(fields, as, rules) : value;
  }

  /** The exact value of a decimal or an integer, or the shortest decimal of a floating one. */
  static @Nullable BigDecimal decimal(Number number) {
    if (number instanceof Double || number instanceof Float) {
      return Double.isFinite(number.doubleValue())
          ? new BigDecimal(ValueText.string(number))
          : null;
    }
    return number instanceof BigDecimal exact ? exact : BigDecimal.valueOf(number.longValue());
  }

  static UTF8String normalized(UTF8String text, ValueRules rules) {
    return rules.steps().isEmpty()
        ? text
        : UTF8String.fromBytes(new Normalizer(rules.steps()).apply(text.getBytes()));
  }

  private boolean isText() {
    return written == Written.TEXT;
  }

  private @Nullable Object ofString(UTF8String text, ValueType as, ValueRules rules) {
    if (as.isString() || as.kind == Kind.ANY) {
      return normalized(as.kind == Kind.CHAR ? text.trimRight() : text, rules);
    }
    Object value = read(text, as, rules);
    if (value != null) {
      return value;
    }
    UTF8String normalized = normalized(text, rules);
    if (isText() && rules.lacksNulls() && isNullWord(normalized.toString())) {
      return null;
    }
    value = normalized.equals(text) ? null : read(normalized, as, rules);
    if (value == null && isText() && as.kind == Kind.BINARY) {
      return text.getBytes();
    }
    return value == null ? normalized : value;
  }

  // Snowflake doubles the backslash.
  private static boolean isNullWord(String text) {
    return text.equalsIgnoreCase("NULL")
        || text.equalsIgnoreCase("\\N")
        || text.equalsIgnoreCase("\\\\N");
  }

  /** Null if the text is no value of the type. */
  private @Nullable Object read(UTF8String bytes, ValueType as, ValueRules rules) {
    String text = bytes.toString();
    return switch (as.kind) {
      case BOOLEAN -> isText() ? TextReading.truth(text) : null;
      case NUMBER, FLOAT, DOUBLE -> {
        BigDecimal number = isText() ? TextReading.number(text) : null;
        if (number != null) {
          yield ofNumber(number, as);
        }
        yield isText() || as.kind != Kind.NUMBER ? TextReading.nonFinite(text) : null;
      }
      case BINARY -> isText() && rules.lacksNulls() && isNullWord(text) ? null : binary(text, as);
      case UUID -> TextReading.uuid(text);
      case DATE -> TextReading.date(text);
      case TIME -> TextReading.timeOfDay(text);
      case INSTANT -> {
        Instant instant = TextReading.instant(text);
        yield instant != null ? instant : TextReading.timeAtEpoch(text);
      }
      case ARRAY, STRUCT, MAP -> isText() ? nested(bytes, as, rules) : null;
      default -> null;
    };
  }

  // Some text is both hex and base64, so the spelling that Overlap writes in that place comes
  // first.
  private static byte @Nullable [] binary(String text, ValueType as) {
    byte[] bytes = as.isInsideAnother ? TextReading.base64(text) : TextReading.hex(text);
    if (bytes != null) {
      return bytes;
    }
    return as.isInsideAnother ? TextReading.hex(text) : TextReading.base64(text);
  }

  private @Nullable Object nested(UTF8String text, ValueType as, ValueRules rules) {
    Object array = as.kind == Kind.ARRAY ? PostgresArray.parse(text.toString()) : null;
    if (array != null) {
      return of(array, as, rules);
    }
    Object json = JsonText.parse(text);
    return json instanceof List || json instanceof Map
        ? new Canonical(Written.JSON, dropsNullEntries).of(json, as, rules)
        : null;
  }

  private Object ofNumber(Number number, ValueType as) {
    BigDecimal exact = decimal(number);
    if (exact == null) {
      return number.doubleValue();
    }
    exact = exact.stripTrailingZeros();
    boolean isFloating = number instanceof Double || number instanceof Float;
    return isFloating || (as.kind != Kind.FLOAT && as.kind != Kind.DOUBLE)
        ? exact
        : asFloating(exact, as.kind == Kind.FLOAT);
  }

  /**
   * A written number is a float or a double if it is right to its own last digit. So
   * 0.10000000000000001 is the double 0.1, and 9007199254740993, which a double would round, is
   * none. A typed integer must be the double exactly, and a typed fraction may be its shortest
   * text.
   */
  private BigDecimal asFloating(BigDecimal number, boolean isFloat) {
    boolean isTyped = written == Written.TYPED;
    int digits = isTyped ? number.precision() - Math.min(0, number.scale()) : number.precision();
    if (digits <= (isFloat ? FLOAT_DIGITS : DOUBLE_DIGITS)
        && Math.abs(number.scale()) <= NORMAL_SCALE) {
      return number;
    }
    Number nearest = isFloat ? (Number) number.floatValue() : (Number) number.doubleValue();
    BigDecimal shortest = decimal(nearest);
    if (shortest == null || (!isTyped && shortest.compareTo(number) == 0)) {
      return number;
    }
    BigDecimal error = new BigDecimal(nearest.doubleValue()).subtract(number).abs();
    if (isTyped ? error.signum() == 0 : error.compareTo(number.ulp()) < 0) {
      return shortest.stripTrailingZeros();
    }
    // Adding ".0" keeps a typed integer unequal to a double that prints the same but has another
    // value.
    return isTyped && number.scale() <= 0 ? number.setScale(1) : number;
  }

  private Map<String, @Nullable Object> ofFields(Map<?, ?> fields, ValueType as, ValueRules rules) {
    Map<String, @Nullable Object> canonical = new TreeMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String name = (String) field.getKey();
      if (as.kind == Kind.MAP) {
        Object value = of(field.getValue(), as.element(), rules);
        if (value != null || !dropsNullEntries) {
          PlainValues.put(canonical, mapKey(name, as.key()), value);
        }
        continue;
      }
      int index = as.indexOf(name);
      String own = index < 0 ? name : as.nameOf(index);
      Optional<ValueRules> inside = rules.inside(List.of(own));
      Object value =
          inside.isEmpty()
              ? null
              : of(field.getValue(), index < 0 ? ValueType.ANY : as.field(index), inside.get());
      if (value != null) {
        PlainValues.put(canonical, own, value);
      }
    }
    return canonical;
  }

  private String mapKey(String name, ValueType as) {
    Object key =
        new Canonical(Written.TEXT, dropsNullEntries)
            .of(UTF8String.fromString(name), as, ValueRules.EXACT);
    return ValueText.string(Objects.requireNonNull(key));
  }
}
