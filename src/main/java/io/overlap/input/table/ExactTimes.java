package io.overlap.input.table;

import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.collection.Iterator;

/**
 * The columns whose timestamps must lose no digit. ORC's and Parquet's INT96 timestamps can hold
 * nanoseconds, which Spark's readers drop, and only the values show whether a file has any. So each
 * task looks at them in its split before Spark reads it.
 */
final class ExactTimes implements Serializable {
  static final String TRUNCATE_OPTION = "truncateNanos";

  /** The key of a footer's metadata that marks a file as Spark's, and so as free of nanoseconds. */
  static final String SPARK_VERSION = "org.apache.spark.version";

  private static final long serialVersionUID = 1L;

  private final Set<String> columns;

  ExactTimes(Stream<String> columns) {
    this.columns = columns.map(ExactTimes::folded).collect(Collectors.toSet());
  }

  /** Reads a split, as the function of one of Spark's file formats does. */
  interface SplitReader extends Serializable {
    Iterator<InternalRow> read(PartitionedFile split, Configuration settings) throws IOException;
  }

  /** {@code reader} in the form that Spark takes from a file format. */
  @SuppressWarnings("unchecked") // A cast to an intersection type.
  static Function1<PartitionedFile, Iterator<InternalRow>> forTasks(
      SparkSession spark, Configuration settings, SplitReader reader) {
    Broadcast<SerializableConfiguration> shared =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .broadcast(new SerializableConfiguration(settings));
    return (Function1<PartitionedFile, Iterator<InternalRow>> & Serializable)
        split -> Uncheck.get(() -> reader.read(split, shared.value().value()));
  }

  /**
   * Only those of these columns that are in {@code read} and hold a type that {@code type} accepts.
   */
  ExactTimes within(StructType read, Predicate<DataType> type) {
    return new ExactTimes(
        Stream.of(read.fields())
            .filter(field -> field.dataType().existsRecursively(type::test))
            .map(field -> field.name())
            .filter(this::has));
  }

  boolean has(String column) {
    return columns.contains(folded(column));
  }

  boolean isEmpty() {
    return columns.isEmpty();
  }

  static boolean wouldBeCut(long nanos) {
    return nanos % 1000 != 0;
  }

  static UsageException refusal(String column) {
    return new UsageException(
        ("the column %s has timestamps in nanoseconds, which Spark reads from this file only to the"
                + " microsecond. Add --option %s=true to accept that, or write the file again as"
                + " Parquet with the type TIMESTAMP(NANOS).")
            .formatted(Printable.excerpt(column), TRUNCATE_OPTION));
  }

  private static String folded(String column) {
    return column.toLowerCase(Locale.ROOT);
  }
}
