package io.overlap.input.parquet;

import io.overlap.input.files.Splits;
import io.overlap.input.records.Origin;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.Projection;
import io.overlap.input.records.RecordScan;
import io.overlap.model.internal.Formats;
import io.overlap.spark.rows.ParquetDates;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Parquet files whose row groups are known: their splits, and the scans of their pages. */
public final class PagedFiles {
  private static final int ASSUMED_VALUE_BYTES = 12;

  private final Origin origin;
  private final Map<Path, RowGroups> rowGroups;
  private final Splits splits;
  private final Map<String, List<ColumnChunkMetaData>> sampled;

  /** {@code rowGroups} has every data file. One {@code footer} tells how long values are. */
  public PagedFiles(Origin origin, Map<Path, RowGroups> rowGroups, ParquetMetadata footer) {
    sampled =
        footer.getBlocks().stream()
            .flatMap(group -> group.getColumns().stream())
            .collect(Collectors.groupingBy(RowGroups::columnOf));
    this.origin = origin;
    this.rowGroups = rowGroups;
    Splits.Edges edges = (file, offset) -> of(file).nearestEdge(offset, file.getLen());
    splits = new Splits(origin.run(), origin.dataFiles(), edges);
  }

  /**
   * Whether the input's format and options allow reading its pages directly. Its files may still
   * rule that out.
   */
  public static boolean maySuit(Origin origin) {
    return origin.format().equals(Formats.PARQUET)
        && origin.input().options().isEmpty()
        && origin.input().where().isEmpty();
  }

  /** Splits of whole row groups, for this reader and for Spark's. */
  public Splits splits() {
    return splits;
  }

  /** Tests whether all {@code files} give a type, for the top-level column at an index. */
  public BiPredicate<Integer, DataType> typesOf(List<FileStatus> files) {
    List<List<StoredType>> all = files.stream().map(file -> of(file).columns()).distinct().toList();
    return (column, type) -> all.stream().allMatch(stored -> stored.get(column).gives(type));
  }

  /** A scan of {@code columns}, each of which the files' pages or their folders give. */
  public RecordScan scan(
      StructType columns,
      Projection projection,
      PartitionColumns partitions,
      StructType partitionSchema) {
    var request =
        new PageRows.Request(
            origin.input(),
            origin.run().storage(),
            columns,
            projection.keyOrdinals(),
            partitions,
            partitionSchema,
            ParquetDates.of(origin.run().session()));
    long rows = origin.dataFiles().stream().mapToLong(file -> of(file).rows()).sum();
    double rowBytes = 0;
    for (StructField column : columns.fields()) {
      List<ColumnChunkMetaData> chunks = sampled.getOrDefault(column.name(), List.of());
      rowBytes +=
          chunks.stream()
              .mapToDouble(chunk -> textBytes(chunk, column.dataType()) + 1)
              .average()
              .orElse(ASSUMED_VALUE_BYTES);
    }
    RecordScan.Readers readers =
        count -> splits.readers(count, (piece, counts) -> new PageRows(request, piece, counts));
    return new RecordScan(columns, projection, (long) (rows * rowBytes), true, true, readers);
  }

  private RowGroups of(FileStatus file) {
    return Objects.requireNonNull(rowGroups.get(file.getPath()));
  }

  private static double textBytes(ColumnChunkMetaData chunk, DataType type) {
    Statistics<?> range = chunk.getStatistics();
    double ofRange =
        range != null && range.hasNonNullValue()
            ? (range.minAsString().length() + range.maxAsString().length()) / 2.0
            : ASSUMED_VALUE_BYTES;
    double plain = (double) chunk.getTotalUncompressedSize() / Math.max(1, chunk.getValueCount());
    if (!StoredType.BYTES.gives(type)) {
      return Math.max(ofRange, plain);
    }
    // A key has bytes in hex. A dictionary holds each value once, so its chunk understates them.
    double text = (plain - Integer.BYTES) * (type.equals(DataTypes.BinaryType) ? 2 : 1);
    return Math.max(text, chunk.hasDictionaryPage() ? ofRange : 1);
  }
}
