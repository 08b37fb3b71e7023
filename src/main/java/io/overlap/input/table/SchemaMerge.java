package io.overlap.input.table;

import io.overlap.spark.rows.NestedTypes;
import io.overlap.spark.rows.OrcTimestamps;
import io.overlap.spark.rows.TextType;
import io.overlap.spark.values.Widening;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The one schema of files whose own schemas differ, and the way from each to it. A column whose
 * types cannot be reconciled is marked, and matters only to a job that uses it.
 *
 * @param isCaseSensitive whether names that differ in letter case are different columns
 */
record SchemaMerge(boolean isCaseSensitive) {
  /**
   * The columns of {@code earlier}, then those that {@code later}, the schema of {@code file},
   * adds.
   */
  StructType merge(StructType earlier, StructType later, String file) {
    Map<String, StructField> fields = byName(earlier);
    for (StructField field : later.fields()) {
      fields.merge(key(field.name()), field, (one, other) -> merge(one, other, file));
    }
    return new StructType(fields.values().toArray(StructField[]::new));
  }

  /** Whether the columns that both have are stored alike. */
  boolean agree(StructType one, StructType other) {
    Map<String, StructField> fields = byName(one);
    return Stream.of(other.fields())
        .filter(field -> fields.containsKey(key(field.name())))
        .allMatch(field -> agree(fields.getOrDefault(key(field.name()), field), field));
  }

  Optional<StructField> find(StructType schema, List<String> path) {
    return Optional.ofNullable(byName(schema).get(key(path.get(0))))
        .flatMap(
            field -> {
              if (path.size() == 1) {
                return Optional.of(field);
              }
              return field.dataType() instanceof StructType inner
                  ? find(inner, path.subList(1, path.size()))
                  : Optional.empty();
            });
  }

  /** The schema with which Spark reads the values as they are stored. */
  static StructType stored(StructType schema) {
    return new StructType(
        Stream.of(schema.fields()).map(SchemaMerge::stored).toArray(StructField[]::new));
  }

  /** Whether Spark's reader alone gives the values of {@code field}. */
  static boolean isReadAsItIs(StructField field) {
    return !FieldMarks.needsDecoding(field.metadata())
        && !(NestedTypes.of(field.dataType()) instanceof StructType inner
            && !Stream.of(inner.fields()).allMatch(SchemaMerge::isReadAsItIs));
  }

  /** The fields of {@code merged}, from the {@link #stored} values of the schema {@code own}. */
  Column[] conform(Function<String, Column> values, StructType own, StructType merged) {
    Map<String, StructField> fields = byName(own);
    return Stream.of(merged.fields())
        .map(
            target ->
                conform(values, fields.get(key(target.name())), target)
                    .as(target.name(), target.metadata()))
        .toArray(Column[]::new);
  }

  private Column conform(
      Function<String, Column> values, @Nullable StructField own, StructField target) {
    if (own == null
        || own.metadata().equals(FieldMarks.UNTYPED)
        || FieldMarks.problem(target).isPresent()) {
      return functions.lit(null).cast(target.dataType());
    }
    Column value = values.apply(own.name());
    if (own.dataType().equals(target.dataType()) && isReadAsItIs(own)) {
      return value;
    }
    return NestedTypes.map(
        value, own.dataType(), leaf -> conformLeaf(leaf, own, NestedTypes.of(target.dataType())));
  }

  private Column conformLeaf(Column leaf, StructField own, DataType target) {
    if (NestedTypes.of(own.dataType()) instanceof StructType inner) {
      return functions.when(
          leaf.isNotNull(), functions.struct(conform(leaf::getField, inner, (StructType) target)));
    }
    if (OrcTimestamps.isMarked(own.metadata())) {
      return OrcTimestamps.decode(leaf, own.metadata());
    }
    return TextType.of(own.metadata())
        .map(type -> type.decode(leaf))
        .orElseGet(() -> leaf.cast(target));
  }

  private StructField merge(StructField one, StructField other, String file) {
    if (FieldMarks.problem(one).isPresent() || other.metadata().equals(FieldMarks.UNTYPED)) {
      return one;
    }
    if (FieldMarks.problem(other).isPresent() || one.metadata().equals(FieldMarks.UNTYPED)) {
      return new StructField(one.name(), other.dataType(), true, other.metadata());
    }
    DataType leaf = NestedTypes.of(one.dataType());
    DataType otherLeaf = NestedTypes.of(other.dataType());
    Optional<DataType> wider =
        leaf instanceof StructType struct && otherLeaf instanceof StructType otherStruct
            ? Optional.of(merge(struct, otherStruct, file))
            : wider(leaf, otherLeaf);
    if (wider.isEmpty()
        || !isNestedAlike(one, other)
        || !TextType.of(one.metadata()).equals(TextType.of(other.metadata()))) {
      String problem =
          "is %s in %s, and %s in earlier files".formatted(typeName(other), file, typeName(one));
      return new StructField(one.name(), one.dataType(), true, FieldMarks.unreadable(problem));
    }
    Metadata marks = wider.get().equals(leaf) ? one.metadata() : other.metadata();
    return new StructField(one.name(), NestedTypes.with(one.dataType(), wider.get()), true, marks);
  }

  private boolean agree(StructField one, StructField other) {
    DataType leaf = NestedTypes.of(one.dataType());
    DataType otherLeaf = NestedTypes.of(other.dataType());
    if (leaf instanceof StructType struct && otherLeaf instanceof StructType otherStruct) {
      return isNestedAlike(one, other) && agree(struct, otherStruct);
    }
    return one.dataType().equals(other.dataType())
        && (one.metadata().equals(other.metadata()) || (isPlain(one) && isPlain(other)));
  }

  private static boolean isPlain(StructField field) {
    return isReadAsItIs(field) && !field.metadata().equals(FieldMarks.UNTYPED);
  }

  private static boolean isNestedAlike(StructField one, StructField other) {
    return NestedTypes.with(one.dataType(), DataTypes.NullType)
        .equals(NestedTypes.with(other.dataType(), DataTypes.NullType));
  }

  /**
   * A type that holds the values of both. String and binary give string, since old writers store
   * text as binary.
   */
  private static Optional<DataType> wider(DataType one, DataType other) {
    return List.of(one, other).containsAll(List.of(DataTypes.StringType, DataTypes.BinaryType))
        ? Optional.of(DataTypes.StringType)
        : Widening.common(one, other);
  }

  private static String typeName(StructField field) {
    return TextType.of(field.metadata())
        .map(
            type ->
                switch (type) {
                  case UUID -> "uuid";
                  case TIME -> "a time of day";
                  case NANOS, NANOS_NTZ -> "a timestamp in nanoseconds";
                })
        .orElse(field.dataType().simpleString());
  }

  private static StructField stored(StructField field) {
    DataType leaf = NestedTypes.of(field.dataType());
    DataType stored =
        leaf instanceof StructType inner
            ? stored(inner)
            : TextType.of(field.metadata()).map(TextType::stored).orElse(leaf);
    return new StructField(
        field.name(), NestedTypes.with(field.dataType(), stored), true, field.metadata());
  }

  private Map<String, StructField> byName(StructType schema) {
    Map<String, StructField> fields = new LinkedHashMap<>();
    Stream.of(schema.fields()).forEach(field -> fields.putIfAbsent(key(field.name()), field));
    return fields;
  }

  String key(String name) {
    return isCaseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }
}
