package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.ReadCounts;
import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Rows of one schema that can be read in parallel. Making one reads nothing. */
interface Feed {
  /** Turns rows into batches, inside a task. */
  interface Batcher<B> extends Serializable {
    BatchReader<B> over(Records records, ReadCounts counts);
  }

  StructType schema();

  long estimatedBytes();

  /** Whether its filters and expressions give the same answers each time. */
  boolean isDeterministic();

  /** These rows after {@code query}, which only filters and selects. */
  Feed then(UnaryOperator<Dataset<Row>> query);

  <B> JavaRDD<BatchReader<B>> readers(long splitBytes, Batcher<B> batcher);
}
