package io.overlap.output;

import io.overlap.model.Compression;
import io.overlap.model.OutputFormat;
import io.overlap.spark.Run;
import io.overlap.spark.Total;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Writes Parquet or ORC parts with Spark's own writers.
 *
 * @param compression the codec inside the files, if not the session's
 */
public record ColumnarFiles(Run run, OutputFormat format, Optional<Compression> compression) {
  private static final long MAX_ROW_GROUP_BYTES = 128 << 20;

  /** Writes parts, in the result's order, into a new folder. Returns the number of rows. */
  public long write(ResultRows result, Partitioning partitioning, Path folder) {
    return save(PartFiles.asParts(run, result.rows()), result.schema(), partitioning, folder);
  }

  /** Computes the result in parallel, then writes it as a single part from one task. */
  public long writeOne(ResultRows result, Partitioning partitioning, Path folder) {
    JavaRDD<InternalRow> rows = PartFiles.asOnePartition(run, result.rows().map(InternalRow::copy));
    return save(rows, result.schema(), partitioning, folder);
  }

  private long save(
      JavaRDD<InternalRow> parts, StructType schema, Partitioning partitioning, Path folder) {
    var count = new Total(run);
    var counted = new ResultRows(count.over(parts, row -> 1), schema);
    // A writer holds a whole row group, outside Spark's accounts.
    long rowGroupBytes = Math.min(MAX_ROW_GROUP_BYTES, run.capacity().taskMemoryBytes() / 2);
    DataFrameWriter<Row> writer =
        partitioning
            .group(run.session(), counted)
            .write()
            .format(format.toString())
            .option(FileOutputCommitter.SUCCESSFUL_JOB_OUTPUT_DIR_MARKER, false)
            .option("parquet.block.size", rowGroupBytes)
            .option("orc.stripe.size", rowGroupBytes / 2)
            .option("maxRecordsPerFile", 0)
            .partitionBy(partitioning.folderColumns().toArray(String[]::new));
    compression.ifPresent(chosen -> writer.option("compression", codecName(chosen)));
    writer.save(folder.toString());
    return count.value();
  }

  private String codecName(Compression chosen) {
    return switch (chosen) {
      case NONE -> "none";
      case GZIP -> format == OutputFormat.ORC ? "zlib" : "gzip";
      case ZSTD -> "zstd";
      case BZIP2 -> throw new IllegalArgumentException("No columnar format has bzip2");
    };
  }
}
