package io.overlap.spark;

import java.lang.reflect.Method;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Between Datasets and Spark's own rows, in which strings are bytes and nothing is converted. */
public final class InternalRows {
  private InternalRows() {}

  /** The rows of {@code frame}. Each is valid only until the next is asked for. */
  public static JavaRDD<InternalRow> of(Dataset<?> frame) {
    return frame.queryExecution().toRdd().toJavaRDD();
  }

  /** A Dataset over {@code rows}, whose iterators may reuse one row object. */
  @SuppressWarnings("unchecked")
  public static Dataset<Row> toFrame(
      SparkSession spark, JavaRDD<InternalRow> rows, StructType schema) {
    try {
      // Spark 3 and Spark 4 declare this method in different classes.
      Method create =
          spark
              .getClass()
              .getMethod("internalCreateDataFrame", RDD.class, StructType.class, boolean.class);
      return (Dataset<Row>) create.invoke(spark, rows.rdd(), schema, false);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Spark " + spark.version() + " makes no Dataset of rows", e);
    }
  }

  /** Whether nothing in the plan of {@code frame} is known to vary, as {@code rand()} does. */
  public static boolean isDeterministic(Dataset<?> frame) {
    return frame.queryExecution().analyzed().deterministic();
  }
}
