package io.overlap.output.format;

import io.overlap.spark.rows.RowText;
import io.overlap.spark.rows.TextType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's Parquet writer, with each column of a {@link TextType} declared as that type. Public
 * because Spark instantiates it by reflection.
 */
public final class TypedParquet extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;
  private static final int UUID_BYTES = 16;

  /** Whether {@code field} is written as another type than Spark's. Nested values stay text. */
  static boolean retypes(StructField field) {
    return TextType.of(field.metadata()).isPresent() && !RowText.isNested(field.dataType());
  }

  /** The values that this format takes for {@code field}. */
  static Column stored(StructField field) {
    Column value = Partitioning.column(field.name());
    return retypes(field)
        ? TextType.of(field.metadata())
            .orElseThrow()
            .encode(value)
            .as(field.name(), field.metadata())
        : value;
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    OutputWriterFactory writers = super.prepareWrite(spark, job, options, schema);
    ParquetOutputFormat.setWriteSupportClass(job, Declaring.class);
    return writers;
  }

  /** Public because Parquet instantiates it by reflection. */
  public static final class Declaring extends ParquetWriteSupport {
    @Override
    public WriteSupport.WriteContext init(Configuration settings) {
      WriteSupport.WriteContext usual = super.init(settings);
      Map<String, String> footer = new HashMap<>(usual.getExtraMetaData());
      // Spark's own schema would make its reader treat the values as plain numbers and bytes.
      StructField[] fields =
          ((StructType)
                  DataType.fromJson(footer.remove("org.apache.spark.sql.parquet.row.metadata")))
              .fields();
      List<Type> columns =
          IntStream.range(0, fields.length)
              .mapToObj(
                  i -> retypes(fields[i]) ? declared(fields[i]) : usual.getSchema().getType(i))
              .toList();
      return new WriteSupport.WriteContext(
          new MessageType(usual.getSchema().getName(), columns), footer);
    }

    private static Type declared(StructField field) {
      TextType type = TextType.of(field.metadata()).orElseThrow();
      var nanos = LogicalTypeAnnotation.TimeUnit.NANOS;
      Types.PrimitiveBuilder<PrimitiveType> column =
          switch (type) {
            case UUID ->
                Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                    .length(UUID_BYTES)
                    .as(LogicalTypeAnnotation.uuidType());
            case NANOS, NANOS_NTZ ->
                Types.optional(PrimitiveTypeName.INT64)
                    .as(LogicalTypeAnnotation.timestampType(type == TextType.NANOS, nanos));
            case TIME ->
                Types.optional(PrimitiveTypeName.INT64).as(LogicalTypeAnnotation.timeType(false, nanos));
          };
      return column.named(field.name());
    }
  }
}
