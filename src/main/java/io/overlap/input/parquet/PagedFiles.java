package io.overlap.input.parquet;

import io.overlap.input.files.Splits;
import io.overlap.input.records.Origin;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.Projection;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.SparkErrors;
import io.overlap.model.internal.Formats;
import io.overlap.spark.LazySession;
import io.overlap.spark.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Parquet files whose row groups are known: their splits, and the scans of their pages. */
public final class PagedFiles {
  private static final int ASSUMED_VALUE_BYTES = 12;

  private final Origin origin;
  private final Map<Path, RowGroups> rowGroups;
  private final Splits splits;
  private @Nullable List<BlockMetaData> ofLargestFile;

  /** {@code rowGroups} has an entry for each data file. */
  public PagedFiles(Origin origin, Map<Path, RowGroups> rowGroups) {
    this.origin = origin;
    this.rowGroups = rowGroups;
    splits =
        new Splits(
            origin.run(),
            origin.dataFiles(),
            (file, offset) -> of(file).nearestEdge(offset, file.getLen()));
  }

  /** Whether nothing but its files could stand in the way of reading an input's pages. */
  public static boolean maySuit(Origin origin) {
    return origin.format().equals(Formats.PARQUET)
        && origin.input().options().isEmpty()
        && origin.input().where().isEmpty();
  }

  /** Splits of whole row groups, for this reader and for Spark's. */
  public Splits splits() {
    return splits;
  }

  /** Whether the pages of a top-level column of all {@code files} give values of {@code type}. */
  public boolean gives(List<FileStatus> files, int column, DataType type) {
    return files.stream()
        .map(file -> of(file).column(column))
        .distinct()
        .allMatch(stored -> stored.gives(type));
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
            LazySession.sqlSettingsOf(origin.run().session())
                .getConfString("spark.sql.parquet.datetimeRebaseModeInRead"));
    long rows = origin.dataFiles().stream().mapToLong(file -> of(file).rows()).sum();
    double rowBytes = Stream.of(columns.fields()).mapToDouble(one -> textBytes(one) + 1).sum();
    return new RecordScan(
        columns,
        projection,
        (long) (rows * rowBytes),
        true,
        true,
        count -> splits.readers(count, (piece, counts) -> new PageRows(request, piece, counts)));
  }

  private RowGroups of(FileStatus file) {
    return Optional.ofNullable(rowGroups.get(file.getPath())).orElseThrow();
  }

  /** The average length of a column's values as text, going by the largest file. */
  private double textBytes(StructField column) {
    double bytes =
        ofLargestFile().stream()
            .flatMap(group -> group.getColumns().stream())
            .filter(chunk -> chunk.getPath().toArray()[0].equals(column.name()))
            .mapToDouble(chunk -> textBytes(chunk, column.dataType()))
            .average()
            .orElse(ASSUMED_VALUE_BYTES);
    return column.dataType().equals(DataTypes.BinaryType) ? 2 * bytes : bytes;
  }

  private static double textBytes(ColumnChunkMetaData chunk, DataType type) {
    Statistics<?> range = chunk.getStatistics();
    boolean hasRange = range != null && range.hasNonNullValue();
    if (!StoredType.BYTES.gives(type)) {
      return hasRange
          ? Math.max(range.minAsString().length(), range.maxAsString().length())
          : ASSUMED_VALUE_BYTES;
    }
    double plain =
        (double) chunk.getTotalUncompressedSize() / Math.max(1, chunk.getValueCount())
            - Integer.BYTES;
    double ofRange =
        hasRange
            ? (range.getMinBytes().length + range.getMaxBytes().length) / 2.0
            : ASSUMED_VALUE_BYTES;
    // A dictionary holds each value once, so the chunk's size understates their length.
    return Math.max(plain, chunk.hasDictionaryPage() ? ofRange : 1);
  }

  private List<BlockMetaData> ofLargestFile() {
    if (ofLargestFile == null) {
      FileStatus file =
          origin.dataFiles().stream().max(Comparator.comparing(FileStatus::getLen)).orElseThrow();
      ofLargestFile =
          SparkErrors.opening(
              origin.input(),
              "Cannot read " + Storage.display(file.getPath()),
              () ->
                  RowGroups.footer(
                          file,
                          origin.run().storage().configurationFor(file.getPath()),
                          ParquetMetadataConverter.NO_FILTER)
                      .getBlocks());
    }
    return ofLargestFile;
  }
}
