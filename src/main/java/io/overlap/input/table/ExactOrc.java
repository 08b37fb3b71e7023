package io.overlap.input.table;

import java.io.IOException;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import scala.Function1;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/**
 * Spark's ORC reader, which refuses to cut {@link ExactTimes}, and reads old dates in their
 * writer's calendar. ORC takes a file that names no calendar to be Julian before 1582, which only
 * its Java writer is: pyarrow's 0001-01-01 would be read as 0001-01-03.
 */
final class ExactOrc extends OrcFileFormat {
  private static final long serialVersionUID = 1L;

  private final ExactTimes times;
  private final boolean hasUnknownTypes;

  /** Files that have a column of a type that Spark lacks are read by {@link OrcRows}. */
  ExactOrc(ExactTimes times, boolean hasUnknownTypes) {
    this.times = times;
    this.hasUnknownTypes = hasUnknownTypes;
  }

  @Override
  public boolean supportBatch(SparkSession spark, StructType schema) {
    return !hasUnknownTypes && super.supportBatch(spark, schema);
  }

  // Spark's Seq is the first of these two types in Scala 2.12, and the second in 2.13.
  @SuppressWarnings("MissingOverride")
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType stored,
      StructType partitions,
      StructType read,
      scala.collection.Seq<Filter> filters,
      Map<String, String> options,
      Configuration settings) {
    return reader(
        spark,
        read,
        partitions,
        settings,
        own ->
            super.buildReaderWithPartitionValues(
                spark, stored, partitions, read, filters.toList(), options, own));
  }

  @SuppressWarnings("MissingOverride")
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession spark,
      StructType stored,
      StructType partitions,
      StructType read,
      scala.collection.immutable.Seq<Filter> filters,
      Map<String, String> options,
      Configuration settings) {
    return reader(
        spark,
        read,
        partitions,
        settings,
        own ->
            super.buildReaderWithPartitionValues(
                spark, stored, partitions, read, filters.toList(), options, own));
  }

  private Function1<PartitionedFile, Iterator<InternalRow>> reader(
      SparkSession spark,
      StructType read,
      StructType partitions,
      Configuration settings,
      Function<Configuration, Function1<PartitionedFile, Iterator<InternalRow>>> ofSpark) {
    Function<Configuration, Function1<PartitionedFile, Iterator<InternalRow>>> readers =
        hasUnknownTypes ? own -> OrcRows.reader(spark, read, partitions, own) : ofSpark;
    var usual = readers.apply(settings);
    if (!read.existsRecursively(ExactOrc::isTime)) {
      return usual;
    }
    var gregorian = readers.apply(gregorianByDefault(settings));
    ExactTimes checked = times.within(read, ExactOrc::isTime);
    return ExactTimes.forTasks(
        spark,
        settings,
        (split, own) -> {
          boolean isByJava;
          boolean isBySpark;
          try (Reader file = open(split, own)) {
            isByJava =
                file.getWriterVersion().getWriterImplementation()
                    == OrcFile.WriterImplementation.ORC_JAVA;
            isBySpark = file.hasMetadataValue(ExactTimes.SPARK_VERSION);
            if (isByJava && !isBySpark) {
              check(file, split, checked);
            }
          }
          if (!isByJava && !isBySpark && !checked.isEmpty()) {
            try (Reader file = open(split, gregorianByDefault(own))) {
              check(file, split, checked);
            }
          }
          return (isByJava ? usual : gregorian).apply(split);
        });
  }

  private static boolean isTime(DataType type) {
    return type instanceof DateType || type instanceof TimestampType;
  }

  private static Configuration gregorianByDefault(Configuration settings) {
    var changed = new Configuration(settings);
    OrcConf.PROLEPTIC_GREGORIAN_DEFAULT.setBoolean(changed, true);
    return changed;
  }

  private static Reader open(PartitionedFile split, Configuration settings) throws IOException {
    return OrcFile.createReader(
        split.toPath(),
        OrcFile.readerOptions(settings)
            .maxLength(split.fileSize())
            .convertToProlepticGregorian(true)
            .useUTCTimestamp(true));
  }

  private static void check(Reader file, PartitionedFile split, ExactTimes checked)
      throws IOException {
    for (String column : file.getSchema().getFieldNames()) {
      if (checked.has(column)) {
        OrcLosses.check(file, split, column);
      }
    }
  }
}
