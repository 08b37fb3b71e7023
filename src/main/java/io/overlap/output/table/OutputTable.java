package io.overlap.output.table;

import io.overlap.spark.rows.TablePlaces;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/** A table that a result will be written to, as it was when the job started. */
public interface OutputTable {
  /** For messages, as the subject of a sentence. */
  String name();

  /** The table's columns; empty if the table does not exist. */
  Optional<StructType> columns();

  /** What a job that writes it may not read, other than the path that the user gave. */
  TablePlaces places();

  /**
   * Refuses a table that cannot be written safely, so call this before the heavy work.
   *
   * @param partitionColumns those of a new table, as the user spelled them
   */
  TableWriter claim(List<String> partitionColumns) throws IOException;
}
