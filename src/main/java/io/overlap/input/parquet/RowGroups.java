package io.overlap.input.parquet;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter.MetadataFilter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;

/** What the driver needs of one Parquet file's footer to cut the file, and to choose its reader. */
public final class RowGroups implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern OLD_WRITER = Pattern.compile("parquet-mr( version 1\\.[0-2]\\..*)?");

  private final long rows;
  private final long[] starts;
  private final List<StoredType> columns;

  /**
   * @param mostStarts how many of the row groups' offsets are kept
   * @param seen lets files that are stored alike share one list of types
   */
  public RowGroups(
      ParquetMetadata footer, int mostStarts, Map<List<StoredType>, List<StoredType>> seen) {
    List<BlockMetaData> groups =
        footer.getBlocks().stream().filter(group -> group.getRowCount() > 0).toList();
    rows = groups.stream().mapToLong(BlockMetaData::getRowCount).sum();
    int kept = Math.min(groups.size(), mostStarts);
    starts =
        IntStream.range(1, kept)
            .mapToLong(i -> groups.get((int) ((long) i * groups.size() / kept)).getStartingPos())
            .sorted()
            .toArray();
    MessageType schema = footer.getFileMetaData().getSchema();
    var types = new ArrayList<>(schema.getFields().stream().map(StoredType::of).toList());
    // These releases understate a chunk's size, and only the library's reader makes up for it.
    boolean isOld = OLD_WRITER.matcher(footer.getFileMetaData().getCreatedBy() + "").matches();
    for (BlockMetaData group : groups) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        List<String> encodings = chunk.getEncodings().stream().map(Enum::name).toList();
        boolean hasCodec = ChunkPages.CODECS.contains(chunk.getCodec().name());
        if (isOld || !hasCodec || !ColumnDecoder.ENCODINGS.containsAll(encodings)) {
          types.set(schema.getFieldIndex(columnOf(chunk)), StoredType.OTHER);
        }
      }
    }
    columns = seen.computeIfAbsent(types, same -> same);
  }

  /** The footer of {@code file}, with the row groups that {@code filter} keeps. */
  public static ParquetMetadata footer(
      FileStatus file, Configuration settings, MetadataFilter filter) throws IOException {
    var options =
        HadoopReadOptions.builder(settings, file.getPath()).withMetadataFilter(filter).build();
    try (var reader = ParquetFileReader.open(HadoopInputFile.fromStatus(file, settings), options)) {
      return reader.getFooter();
    }
  }

  long rows() {
    return rows;
  }

  /** How all row groups store each top-level column. */
  List<StoredType> columns() {
    return columns;
  }

  /** The name of the top-level column that holds {@code chunk}. */
  static String columnOf(ColumnChunkMetaData chunk) {
    return chunk.getPath().toArray()[0];
  }

  /** The end of the file, or of a row group, that is nearest to {@code offset}. */
  long nearestEdge(long offset, long fileBytes) {
    int found = Arrays.binarySearch(starts, offset);
    int after = found < 0 ? -found - 1 : found;
    long lower = after == 0 ? 0 : starts[after - 1];
    long upper = after == starts.length ? fileBytes : Math.min(fileBytes, starts[after]);
    return offset - lower < upper - offset ? lower : upper;
  }
}
