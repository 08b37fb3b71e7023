package io.overlap.input.table;

import io.overlap.spark.LazySession;
import io.overlap.spark.rows.TextType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A Parquet file's schema as Spark's, column by column, so that one odd type spoils no other. */
final class ParquetSchemas {
  static final String BINARY_AS_STRING = "binaryAsString";

  private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  private final ParquetToSparkSchemaConverter converter;
  private final boolean isBinaryStated;

  ParquetSchemas(SparkSession spark, Map<String, String> options) {
    SQLConf settings = LazySession.sqlSettingsOf(spark).clone();
    isBinaryStated = options.containsKey(BINARY_AS_STRING);
    if (isBinaryStated) {
      settings.setConfString("spark.sql.parquet.binaryAsString", options.get(BINARY_AS_STRING));
    }
    converter = new ParquetToSparkSchemaConverter(settings);
  }

  /** All of a footer that {@link #of} depends on, and its writer, who decides what LZ4 means. */
  static String describe(FileMetaData footer) {
    return footer.getSchema()
        + footer.getKeyValueMetaData().get(SPARK_SCHEMA)
        + footer.getCreatedBy();
  }

  /** {@code problems} has the marks of the columns that are known to be unreadable. */
  StructType of(FileMetaData footer, Map<String, Metadata> problems) {
    Map<String, StructField> declared = declaredBySpark(footer);
    return new StructType(
        footer.getSchema().getFields().stream()
            .map(column -> field(column, declared.get(column.getName())))
            .map(
                field ->
                    new StructField(
                        field.name(),
                        field.dataType(),
                        true,
                        problems.getOrDefault(field.name(), field.metadata())))
            .toArray(StructField[]::new));
  }

  /**
   * Spark's own types say more than Parquet's, unless another writer has since changed the column.
   */
  private StructField field(Type column, @Nullable StructField declared) {
    List<Metadata> marks = new ArrayList<>();
    Type readable = readable(column, marks);
    return declared != null && List.of(FieldMarks.NONE, FieldMarks.UNANNOTATED).containsAll(marks)
        ? FieldMarks.applied(declared, Collections.emptyIterator())
        : FieldMarks.applied(convert(readable), marks.iterator());
  }

  /**
   * {@code type} without the annotations that Spark refuses. Adds a mark for each primitive in it.
   */
  private Type readable(Type type, List<Metadata> marks) {
    if (type instanceof GroupType group) {
      return group.withNewFields(
          group.getFields().stream().map(field -> readable(field, marks)).toList());
    }
    PrimitiveType primitive = type.asPrimitiveType();
    Metadata mark = mark(primitive);
    marks.add(mark);
    return mark.equals(FieldMarks.NONE) || mark.equals(ParquetEncodings.BINARY_DECIMAL)
        ? type
        : new PrimitiveType(
            type.getRepetition(),
            primitive.getPrimitiveTypeName(),
            primitive.getTypeLength(),
            type.getName());
  }

  private Metadata mark(PrimitiveType type) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (annotation == null) {
      boolean isInDoubt =
          type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY && !isBinaryStated;
      return isInDoubt ? FieldMarks.UNANNOTATED : FieldMarks.NONE;
    }
    if (annotation instanceof TimestampLogicalTypeAnnotation time
        && time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS) {
      return (time.isAdjustedToUTC() ? TextType.NANOS : TextType.NANOS_NTZ).metadata();
    }
    if (annotation instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time) {
      return ParquetEncodings.time(time.getUnit());
    }
    if (annotation instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
        && decimal.getPrecision() <= Decimal.MAX_LONG_DIGITS()
        && type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY) {
      return ParquetEncodings.BINARY_DECIMAL;
    }
    if (annotation.equals(LogicalTypeAnnotation.uuidType())) {
      return TextType.UUID.metadata();
    }
    // Compared by name, because Spark 3.5's Parquet library has no class for this annotation.
    if (annotation.toString().equals("UNKNOWN")) {
      return FieldMarks.UNTYPED;
    }
    try {
      convert(type);
      return FieldMarks.NONE;
    } catch (Exception unsupported) {
      return FieldMarks.unreadable(
          "has the Parquet type %s, which Spark cannot read".formatted(annotation));
    }
  }

  private StructField convert(Type column) {
    return converter.convert(new MessageType("file", column)).fields()[0];
  }

  private static Map<String, StructField> declaredBySpark(FileMetaData footer) {
    Map<String, StructField> fields = new HashMap<>();
    try {
      Stream.ofNullable(footer.getKeyValueMetaData().get(SPARK_SCHEMA))
          .flatMap(json -> Stream.of(((StructType) DataType.fromJson(json)).fields()))
          .forEach(field -> fields.put(field.name(), field));
    } catch (Exception ofAnotherSpark) {
      // This Spark cannot parse the stored schema, so Parquet's own types are used, as Spark would
      // do.
    }
    return fields;
  }
}
