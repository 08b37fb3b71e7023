package io.overlap.input.equality;

import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.TextReading;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Whether an old and a new value count as equal although their bytes differ. No common form can say
 * that, because such equality is not transitive: 1 is within 1 of 2, and 2 of 3.
 */
@FunctionalInterface
interface Match extends Serializable {
  /** Both values are in their common type, as a row holds them. */
  boolean test(Object old, Object next);

  /**
   * Whether element {@code i} of two rows or arrays counts as equal. With no {@code match}, the
   * values must have equal bytes.
   */
  static boolean at(
      @Nullable Match match,
      SpecializedGetters old,
      SpecializedGetters next,
      int i,
      DataType type) {
    if (old.isNullAt(i) || next.isNullAt(i)) {
      return old.isNullAt(i) == next.isNullAt(i);
    }
    Object one = old.get(i, type);
    Object other = next.get(i, type);
    if (one instanceof MapData map && match == null) {
      return map.keyArray().equals(((MapData) other).keyArray())
          && map.valueArray().equals(((MapData) other).valueArray());
    }
    return Objects.deepEquals(one, other) || (match != null && match.test(one, other));
  }

  static Match ofStruct(CommonFields fields) {
    return (old, next) ->
        IntStream.range(0, fields.schema().length())
            .allMatch(i -> fields.areEqual((InternalRow) old, (InternalRow) next, i));
  }

  static Match ofArray(Match element, DataType type) {
    return (old, next) ->
        ((ArrayData) old).numElements() == ((ArrayData) next).numElements()
            && IntStream.range(0, ((ArrayData) old).numElements())
                .allMatch(i -> at(element, (ArrayData) old, (ArrayData) next, i, type));
  }

  static Match ofMap(Match value, DataType type) {
    Match values = ofArray(value, type);
    return (old, next) ->
        ((MapData) old).keyArray().equals(((MapData) next).keyArray())
            && values.test(((MapData) old).valueArray(), ((MapData) next).valueArray());
  }

  /** Null unless there is a tolerance, for numbers or for text that is one. */
  static @Nullable Match ofNumbers(ValueRules rules) {
    return rules.tolerance().isEmpty() ? null : (old, next) -> areClose(old, next, rules);
  }

  /** Null unless there is a tolerance, for values that are {@link JsonText}. */
  static @Nullable Match ofJson(ValueRules rules) {
    return rules.tolerances().isEmpty()
        ? null
        : (old, next) ->
            arePlainClose(
                JsonText.parse((UTF8String) old), JsonText.parse((UTF8String) next), rules);
  }

  /** Text is read as the type of the one JSON value that it stands against. */
  static Match ofTextAndJson(boolean isOldText, ValueRules rules) {
    return (old, next) -> {
      var stored = (UTF8String) (isOldText ? old : next);
      UTF8String text = JsonText.parse(stored) instanceof UTF8String unquoted ? unquoted : stored;
      Object json = JsonText.parse((UTF8String) (isOldText ? next : old));
      Object read = text;
      if (json instanceof Boolean) {
        read = TextReading.truth(text.toString());
      } else if (json instanceof Number) {
        read = new Canonical(Canonical.Written.TEXT, true).of(text, ValueType.NUMBER, rules);
      } else if (!(json instanceof UTF8String)) {
        read =
            new Canonical(Canonical.Written.JSON, true)
                .of(JsonText.parse(text), ValueType.ANY, rules);
      }
      return arePlainClose(read, json, rules);
    };
  }

  private static boolean arePlainClose(
      @Nullable Object old, @Nullable Object next, ValueRules rules) {
    if (old == null || next == null || old.equals(next)) {
      return Objects.equals(old, next);
    }
    if (old instanceof List<?> one && next instanceof List<?> other) {
      return one.size() == other.size()
          && IntStream.range(0, one.size())
              .allMatch(i -> arePlainClose(one.get(i), other.get(i), rules));
    }
    if (old instanceof Map<?, ?> one && next instanceof Map<?, ?> other) {
      return one.keySet().equals(other.keySet())
          && one.keySet().stream()
              .allMatch(
                  name ->
                      arePlainClose(
                          one.get(name),
                          other.get(name),
                          rules.inside(List.of((String) name)).orElse(rules)));
    }
    if (old instanceof BigDecimal one && next instanceof BigDecimal other) {
      return one.compareTo(other) == 0 || areClose(one, other, rules);
    }
    return old instanceof UTF8String && next instanceof UTF8String && areClose(old, next, rules);
  }

  private static boolean areClose(Object old, Object next, ValueRules rules) {
    BigDecimal one = number(old);
    BigDecimal other = number(next);
    return one != null
        && other != null
        && rules.tolerance().stream().anyMatch(tolerance -> tolerance.allows(one, other));
  }

  private static @Nullable BigDecimal number(Object value) {
    if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    }
    return value instanceof Number number
        ? Canonical.decimal(number)
        : TextReading.number(value.toString());
  }
}
