package io.overlap.input.equality;

import io.overlap.input.equality.ValueType.Kind;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.rows.RowConversion.Change;
import io.overlap.spark.rows.RowConversion.Standard;
import io.overlap.spark.values.JsonMark;
import io.overlap.spark.values.JsonText;
import io.overlap.spark.values.PlainValues;
import io.overlap.spark.values.ValueText;
import io.overlap.spark.values.Widening;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The type in which a column of two tables is compared, and the conversion of each table's values
 * to it. Converted values with equal bytes are equal, and others only if the {@code match} says so.
 * Where no type of Spark holds both tables' values, their {@link Canonical} text is compared.
 *
 * @param marks the metadata of a field of this type
 */
public record CommonType(
    DataType type, Metadata marks, Change ofOld, Change ofNew, @Nullable Match match)
    implements Serializable {
  /** Refuses types whose values cannot be compared. {@code name} is for that message. */
  public static CommonType of(String name, ValueType old, ValueType next, ValueRules rules) {
    if (old.kind == Kind.NULL || next.kind == Kind.NULL) {
      ValueType only = old.or(next).or(ValueType.of(DataTypes.StringType));
      return of(name, only, only, rules);
    }
    if (old.kind == next.kind && old.isNested()) {
      return ofNested(name, old, next, rules);
    }
    Optional<DataType> wider = Widening.common(old.type, next.type);
    if (old.isNumber() && wider.isPresent()) {
      DataType type = wider.get();
      return new CommonType(
          type,
          sharedMarks(old, next),
          widening(old.type, type),
          widening(next.type, type),
          Match.ofNumbers(rules));
    }
    boolean areAlike =
        old.isString()
            ? next.isString()
                && (old.or(next).kind != Kind.CHAR || old.marks.equals(next.marks))
                && rules.steps().isEmpty()
            : old.kind == next.kind && (old.kind != Kind.ANY || PlainValues.isVariant(old.type));
    if (areAlike && wider.isPresent()) {
      return new CommonType(
          old.type,
          sharedMarks(old, next),
          RowConversion.NONE,
          RowConversion.NONE,
          old.isString() ? Match.ofNumbers(rules) : null);
    }
    if (old.or(next).isNested() && isFixed(old) && isFixed(next)) {
      throw new UsageException(
          ("The column %s is %s in the old table and %s in the new, which cannot be compared. Give"
                  + " it one type, or leave it out with --ignore %s.")
              .formatted(Printable.excerpt(name), old, next, name));
    }
    return asText(old, next, rules);
  }

  /**
   * A conversion of the text of a key column of type {@code own}, so that equal values of the two
   * tables get equal text. {@code isNormalized} says whether {@code --normalize} has changed the
   * text.
   */
  public static Change ofKey(
      ValueType own, ValueType other, ValueRules rules, boolean isNormalized) {
    ValueType as = own.or(other).kind == Kind.ANY ? ValueType.NUMBER : own.or(other);
    // JSON's keys are as they were written, so 1.50 is not yet 1.5.
    boolean isSpelled =
        own.isString()
            ? as.isString() && as.kind != Kind.CHAR && rules.steps().isEmpty()
            : own.kind == as.kind
                && !(own.isFromJson && own.type instanceof DecimalType)
                && !isNormalized;
    if (isSpelled || (own.kind == Kind.BINARY && as.kind != Kind.UUID) || as.isNested()) {
      return RowConversion.NONE;
    }
    var canonical = new Canonical(Canonical.Written.TEXT, false);
    return text -> {
      Object value = canonical.of(text, as, rules);
      return value == null ? UTF8String.EMPTY_UTF8 : ValueText.of(value);
    };
  }

  /** This type with null in place of the empty string, which is reported to {@code onEmpty}. */
  public <R extends Runnable & Serializable> CommonType withEmptyAsNull(R onEmpty) {
    return type instanceof StringType
        ? new CommonType(
            type, marks, emptyAsNull(ofOld, onEmpty), emptyAsNull(ofNew, onEmpty), match)
        : this;
  }

  /** This type for a column that is written and not compared. */
  public CommonType matchingAll() {
    return new CommonType(type, marks, ofOld, ofNew, (old, next) -> true);
  }

  private static boolean isFixed(ValueType type) {
    return !type.isText() && !type.isFromJson;
  }

  private static Metadata sharedMarks(ValueType old, ValueType next) {
    return old.marks.equals(next.marks) && old.type.equals(next.type) && !old.isFromJson
        ? old.marks
        : Metadata.empty();
  }

  private static Change widening(DataType from, DataType to) {
    if (to.equals(DataTypes.FloatType) || to.equals(DataTypes.DoubleType)) {
      return to.equals(DataTypes.FloatType) ? Standard.FLOAT : Standard.DOUBLE;
    }
    return from.equals(to) ? RowConversion.NONE : value -> Widening.widen(value, to);
  }

  private static CommonType asText(ValueType old, ValueType next, ValueRules rules) {
    ValueType as = old.or(next);
    boolean hasText = old.isText() || next.isText();
    boolean isJson =
        hasText
            ? as.isNested() || as.kind == Kind.ANY
            : !(old.isStringInJson() && next.isStringInJson());
    Match match;
    if (hasText && as.kind == Kind.ANY) {
      match = Match.ofTextAndJson(old.isText(), rules);
    } else if (isJson) {
      match = Match.ofJson(rules);
    } else {
      match = as.mayHoldNumbers() ? Match.ofNumbers(rules) : null;
    }
    boolean hasJson = old.isFromJson || next.isFromJson;
    return new CommonType(
        DataTypes.StringType,
        isJson ? JsonMark.MIXED.metadata() : Metadata.empty(),
        spelling(old, as, new Canonical(old.written(), hasJson), rules, isJson),
        spelling(next, as, new Canonical(next.written(), hasJson), rules, isJson),
        match);
  }

  private static Change spelling(
      ValueType own, ValueType as, Canonical canonical, ValueRules rules, boolean isJson) {
    // Against any JSON value, the text 5 may be a number or a string. It is spelled as the number,
    // and the match finds the string.
    boolean mayBeAny = own.isText() && as.kind == Kind.ANY;
    return stored -> {
      Object value = canonical.of(own.plain(stored), as, rules);
      if (value == null) {
        return null;
      }
      boolean isBare =
          !isJson || (mayBeAny && !(JsonText.parse((UTF8String) value) instanceof UTF8String));
      return isBare ? ValueText.of(value) : JsonText.of(value);
    };
  }

  private static <R extends Runnable & Serializable> Change emptyAsNull(Change change, R onEmpty) {
    return value -> {
      Object text = change.apply(value);
      if (!UTF8String.EMPTY_UTF8.equals(text)) {
        return text;
      }
      onEmpty.run();
      return null;
    };
  }

  private static CommonType ofNested(String name, ValueType old, ValueType next, ValueRules rules) {
    if (old.kind == Kind.STRUCT) {
      return ofStructs(name, old, next, rules);
    }
    CommonType element = of(name, old.element(), next.element(), rules);
    if (old.kind == Kind.ARRAY) {
      return new CommonType(
          DataTypes.createArrayType(element.type),
          element.marks,
          ofArray(old.element().type, element.ofOld),
          ofArray(next.element().type, element.ofNew),
          element.match == null ? null : Match.ofArray(element.match, element.type));
    }
    CommonType key = of(name, old.key(), next.key(), ValueRules.EXACT);
    return new CommonType(
        DataTypes.createMapType(key.type, element.type),
        element.marks,
        ofMap(old, key.type, key.ofOld, element.ofOld),
        ofMap(next, key.type, key.ofNew, element.ofNew),
        element.match == null ? null : Match.ofMap(element.match, element.type));
  }

  /** A field that one struct lacks is null there. */
  private static CommonType ofStructs(
      String name, ValueType old, ValueType next, ValueRules rules) {
    List<String> oldNames = old.fieldNames();
    List<String> newNames = next.fieldNames();
    List<CommonFields.Field> kept = new ArrayList<>();
    boolean ignoresCase = !(old.isFromJson && next.isFromJson);
    for (FieldPair pair : FieldPair.of(oldNames, newNames, List.of(), ignoresCase)) {
      List<String> names = pair.names(oldNames, newNames);
      Optional<ValueRules> inside = rules.inside(names);
      if (inside.isPresent()) {
        String path = name + "." + names.get(0);
        CommonType common = of(path, old.field(pair.old()), next.field(pair.next()), inside.get());
        kept.add(new CommonFields.Field(names.get(0), pair, common));
      }
    }
    if (kept.isEmpty()) {
      // Parquet and ORC cannot hold a struct with no fields.
      Change empty = value -> UTF8String.fromString("{}");
      return new CommonType(DataTypes.StringType, JsonMark.MIXED.metadata(), empty, empty, null);
    }
    var fields = CommonFields.of((StructType) old.type, (StructType) next.type, kept);
    return new CommonType(
        fields.schema(),
        Metadata.empty(),
        ofStruct(fields.ofOld()),
        ofStruct(fields.ofNew()),
        fields.isInexact() ? Match.ofStruct(fields) : null);
  }

  private static Change ofStruct(RowConversion fields) {
    return value -> fields.apply((InternalRow) value);
  }

  private static Change ofArray(DataType elementType, Change element) {
    return value -> new GenericArrayData(elements((ArrayData) value, elementType, element));
  }

  /** A map's entries are put in the order of their keys. */
  private static Change ofMap(ValueType own, DataType keyType, Change key, Change value) {
    return map -> {
      @Nullable Object[] keys = elements(((MapData) map).keyArray(), own.key().type, key);
      @Nullable Object[] values = elements(((MapData) map).valueArray(), own.element().type, value);
      Comparator<Object> ordering = TypeUtils.getInterpretedOrdering(keyType);
      List<Integer> order =
          IntStream.range(0, keys.length)
              .boxed()
              .sorted((one, other) -> ordering.compare(keys[one], keys[other]))
              .toList();
      return new ArrayBasedMapData(
          new GenericArrayData(order.stream().map(i -> keys[i]).toArray()),
          new GenericArrayData(order.stream().map(i -> values[i]).toArray()));
    };
  }

  private static @Nullable Object[] elements(ArrayData array, DataType type, Change change) {
    @Nullable Object[] elements = new Object[array.numElements()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = array.isNullAt(i) ? null : change.apply(array.get(i, type));
    }
    return elements;
  }
}
