package io.overlap.input;

import io.overlap.kernel.RowBatch;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.StructType;

/** The whole rows of a source, untouched by normalization, each with its key. */
public interface Rows {
  StructType schema();

  /** About how many bytes the rows take. */
  long estimatedBytes();

  /** The character between cells, if the rows come from CSV or TSV. */
  Optional<Character> delimiter();

  /** The cells of the header of CSV as they stand, by the name of their column. */
  Map<String, byte[]> headerCells();

  /** Whether the source names its columns, which text and CSV without a header do not. */
  boolean hasColumnNames();

  /**
   * Readers for {@link Scan#read}, with the partitions and the counts of the source's key readers.
   * Rows with a missing key are included.
   */
  JavaRDD<BatchReader<RowBatch>> readers(long splitBytes);
}
