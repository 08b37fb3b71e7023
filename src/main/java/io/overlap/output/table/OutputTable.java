package io.overlap.output.table;

import io.overlap.spark.rows.TablePlaces;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A table that a result will be written to, as it was when the job started. */
public interface OutputTable {
  /** The option with which an overwrite ignores the session's dynamic partition overwrite. */
  String OVERWRITE_MODE = "partitionOverwriteMode";

  /** For messages. */
  String name();

  /** Its columns, if it exists. */
  Optional<StructType> columns();

  /** What a job that writes it may not read, other than the path that the user gave. */
  TablePlaces places();

  /** Throws unless {@link #replaceRows} would leave none of its earlier rows. */
  default void checkReplaceable() {}

  /** Fails if the table exists. */
  void create(Dataset<Row> rows, List<String> partitionColumns);

  /** Keeps the table's definition. The rows have its {@link #columns}, in their order. */
  void replaceRows(Dataset<Row> rows);
}
