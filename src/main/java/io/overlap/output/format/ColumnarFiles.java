package io.overlap.output.format;

import io.overlap.model.Compression;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.PartitionSum;
import io.overlap.spark.Run;
import io.overlap.spark.rows.OrcTimestamps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Writes parts with Spark's own writers.
 *
 * @param format Parquet, ORC, or the name of another data source that writes files
 * @param compression the codec inside the files, if not the session's
 */
public record ColumnarFiles(Run run, String format, Optional<Compression> compression) {
  private static final long MAX_ROW_GROUP_BYTES = 128 << 20;

  /** Adds parts to a folder, in the result's order. Returns the number of rows. */
  public long write(ResultRows result, Partitioning partitioning, Path folder) {
    return save(PartFiles.asParts(run, result.rows()), result.schema(), partitioning, folder);
  }

  /** Computes the result in parallel, then writes it as a single part from one task. */
  public long writeOne(ResultRows result, Partitioning partitioning, Path folder) {
    return save(result.inOnePartition(run).rows(), result.schema(), partitioning, folder);
  }

  /** The options for any of Spark's writers of files that are yet to be published. */
  public static Map<String, String> stagingOptions(Run run) {
    // A writer holds a whole row group, untracked by Spark's memory manager.
    long rowGroupBytes = Math.min(MAX_ROW_GROUP_BYTES, run.capacity().taskMemoryBytes() / 2);
    Map<String, String> options = new HashMap<>(PartFiles.COMMITTER_SETTINGS);
    options.put("parquet.block.size", Long.toString(rowGroupBytes));
    options.put("orc.stripe.size", Long.toString(rowGroupBytes / 2));
    return options;
  }

  private long save(
      JavaRDD<InternalRow> parts, StructType schema, Partitioning partitioning, Path folder) {
    var count = new PartitionSum(run);
    var counted = new ResultRows(count.over(parts, row -> 1), schema);
    DataFrameWriter<Row> writer =
        writer(partitioning.group(run.session(), counted))
            .options(stagingOptions(run))
            .option("maxRecordsPerFile", 0)
            .partitionBy(partitioning.folderColumns().toArray(String[]::new));
    compression.ifPresent(chosen -> writer.option("compression", codecName(chosen)));
    writer.mode("append").save(folder.toString());
    CommittedParts.check(run, folder, count, 0);
    return count.value();
  }

  private DataFrameWriter<Row> writer(Dataset<Row> rows) {
    List<StructField> fields = List.of(rows.schema().fields());
    if (format.equals(Formats.ORC)) {
      fields.forEach(ColumnarFiles::checkFitsOrc);
    }
    if (format.equals(Formats.ORC) && fields.stream().anyMatch(OrcTimestamps::holdsUtc)) {
      return rows.write().format(UtcOrc.class.getName());
    }
    if (format.equals(Formats.PARQUET) && fields.stream().anyMatch(TypedParquet::retypes)) {
      return rows.select(fields.stream().map(TypedParquet::stored).toArray(Column[]::new))
          .write()
          .format(TypedParquet.class.getName());
    }
    return rows.write().format(format);
  }

  private static void checkFitsOrc(StructField column) {
    if (column.dataType().existsRecursively(ColumnarFiles::isMapByDate)) {
      throw new UsageException(
          ("The column %s holds a map whose keys are dates, of which Spark's ORC writer keeps only"
                  + " one entry. Write it with --output-format parquet or jsonl.")
              .formatted(Printable.excerpt(column.name())));
    }
  }

  private static Object isMapByDate(DataType type) {
    return type instanceof MapType map
        && map.keyType().existsRecursively(DateType.class::isInstance);
  }

  private String codecName(Compression chosen) {
    return switch (chosen) {
      case NONE -> "none";
      case GZIP -> format.equals(Formats.ORC) ? "zlib" : "gzip";
      case ZSTD -> "zstd";
      case SNAPPY -> "snappy";
      case BZIP2, XZ, DEFLATE, LZ4 ->
          throw new IllegalArgumentException("Layout refuses " + chosen);
    };
  }
}
