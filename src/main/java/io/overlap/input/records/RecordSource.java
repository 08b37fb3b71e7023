package io.overlap.input.records;

import io.overlap.input.files.BatchReader;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/** The records of one input, in some format. Opening one reads no more than its columns need. */
public interface RecordSource {
  /** Its columns: at least those that were asked for when it was opened, if it has them. */
  Columns columns();

  /**
   * A scan of as few columns as give the query's key. It reads nothing yet. Its partitions are
   * those of {@link #rows}.
   */
  RecordScan keys(Query query);

  /** A scan of whole rows, each with its key. */
  RecordScan rows(Query query);

  /**
   * A scan whose row is one field, the record as it is written, if that can be copied to a file of
   * the same format.
   */
  default Optional<RecordScan> lines(Query query) {
    return Optional.empty();
  }

  /**
   * The rows of {@link #lines} with no key, and without the checks that a scan of the keys has
   * made.
   */
  default Optional<JavaRDD<BatchReader<InternalRow>>> bareLines(long splitBytes) {
    return Optional.empty();
  }

  /** What was assumed in reading it, in sentences for the summary. */
  default List<String> notes() {
    return List.of();
  }
}
