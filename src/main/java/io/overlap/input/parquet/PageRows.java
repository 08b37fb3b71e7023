package io.overlap.input.parquet;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.records.PartitionColumns;
import io.overlap.input.records.SparkErrors;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Input;
import io.overlap.model.internal.Printable;
import io.overlap.spark.rows.ColumnRow;
import io.overlap.spark.rows.ColumnRows;
import io.overlap.spark.rows.ColumnValues;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows of those row groups whose middle lies in a piece of a file, as in Spark. */
final class PageRows implements BatchReader<InternalRow> {
  private static final int LOCAL_READ_AHEAD_BYTES = 16 << 10;
  // A request to a store takes as long as reading megabytes. The columns share this much.
  private static final int REMOTE_READ_AHEAD_BYTES = 16 << 20;

  // Values from a dictionary can take far more than their page once they are copied.
  private static final int LENT_BYTES = 512 << 10;

  /** The days from 1970 to 15 October 1582, before which calendars differ. */
  private static final int FIRST_GREGORIAN_DAY = -141_427;

  /**
   * What every task of a scan reads.
   *
   * @param keyOrdinals the columns whose checksums must be the same in every reading
   * @param dateRebaseMode the session's calendar for a file that does not name its own
   */
  record Request(
      Input input,
      Storage storage,
      StructType columns,
      List<Integer> keyOrdinals,
      PartitionColumns partitions,
      StructType partitionSchema,
      String dateRebaseMode)
      implements Serializable {}

  private record Stored(String name, StoredType type, ColumnDecoder decoder, ColumnValues values) {}

  private final Request request;
  private final FilePiece piece;
  private final ReadCounts counts;
  private final ParquetMetadata footer;
  private final Iterator<BlockMetaData> groups;
  private final FSDataInputStream file;
  private final ColumnValues[] values;
  private final List<Stored> stored = new ArrayList<>();
  private final ColumnRow row;
  private long leftInGroup;
  private int size;
  private int index;

  PageRows(Request request, FilePiece piece, ReadCounts counts) throws IOException {
    this.request = request;
    this.piece = piece;
    this.counts = counts;
    piece.checkUnchanged(request.storage);
    long end = piece.isLast() ? Long.MAX_VALUE : piece.endExclusive();
    footer =
        RowGroups.footer(
            piece.status(),
            request.storage.configurationFor(piece.path()),
            ParquetMetadataConverter.range(piece.start(), end));
    groups = footer.getBlocks().stream().filter(group -> group.getRowCount() > 0).iterator();
    values = new ColumnValues[request.columns.length()];
    row = new ColumnRow(request.columns, values);
    InternalRow folders = request.partitions.typedValues(request.partitionSchema, piece.path());
    file = request.storage.fileSystem(piece.path()).open(piece.path());
    for (int i = 0; i < values.length; i++) {
      String name = request.columns.fields()[i].name();
      int folder = List.of(request.partitionSchema.fieldNames()).indexOf(name);
      values[i] = new ColumnValues(KeyBatch.CAPACITY);
      if (folder >= 0) {
        values[i].fill(folders.get(folder, request.columns.fields()[i].dataType()));
      } else {
        stored.add(open(footer.getFileMetaData().getSchema().getType(name), i));
      }
    }
  }

  @Override
  public @Nullable InternalRow next() throws IOException {
    return index < size || decodeBatch() ? row.at(index++) : null;
  }

  @Override
  public @Nullable ColumnRows lendRows(int field, int maxBytes) throws IOException {
    if ((index == size && !decodeBatch()) || values[field].longest > maxBytes) {
      return null;
    }
    long rowBytes = 1;
    for (ColumnValues column : values) {
      rowBytes += column.longest;
    }
    int from = index;
    index = (int) Math.min(size, from + LENT_BYTES / rowBytes + 1);
    return new ColumnRows(List.of(values), from, index);
  }

  @Override
  public void reject(String problem) {
    SparkErrors.reject(request.input, () -> Storage.display(piece.path()), problem, counts);
  }

  @Override
  public ReadCounts counts() {
    return counts;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private Stored open(Type column, int field) {
    ColumnValues into = values[field];
    LongConsumer checksums =
        request.keyOrdinals.contains(field) ? page -> counts.fingerprint += page : page -> {};
    int readAheadBytes =
        Storage.isLocal(piece.path())
            ? LOCAL_READ_AHEAD_BYTES
            : Math.max(LOCAL_READ_AHEAD_BYTES, REMOTE_READ_AHEAD_BYTES / values.length);
    var pages = new ChunkPages(file, piece.status().getLen(), readAheadBytes, checksums);
    StoredType type = StoredType.of(column);
    boolean isOptional = column.isRepetition(Type.Repetition.OPTIONAL);
    return new Stored(
        column.getName(), type, new ColumnDecoder(pages, type, isOptional, into), into);
  }

  /** A batch ends where any column's page does, since its strings lie in that page. */
  private boolean decodeBatch() throws IOException {
    if (leftInGroup == 0 && !groups.hasNext()) {
      return false;
    }
    BlockMetaData group = leftInGroup == 0 ? groups.next() : null;
    leftInGroup = group == null ? leftInGroup : group.getRowCount();
    index = 0;
    size = (int) Math.min(leftInGroup, KeyBatch.CAPACITY);
    String name = "";
    try {
      for (Stored column : stored) {
        name = column.name;
        if (group != null) {
          open(column, group);
        }
        size = Math.min(size, column.decoder.available());
      }
      for (Stored column : stored) {
        name = column.name;
        column.decoder.decode(size);
      }
    } catch (IOException | RuntimeException failure) {
      piece.checkUnchanged(request.storage);
      throw new IOException(
          "in the column %s, %s. If the file is damaged, restore it."
              .formatted(
                  Printable.excerpt(name),
                  failure instanceof IOException
                      ? failure.getMessage()
                      : "a page cannot be decoded"),
          failure);
    }
    stored.forEach(this::rebaseDates);
    leftInGroup -= size;
    return true;
  }

  private static void open(Stored column, BlockMetaData group) throws IOException {
    column.decoder.open(
        group.getColumns().stream()
            .filter(chunk -> chunk.getPath().toArray()[0].equals(column.name))
            .findFirst()
            .orElseThrow(),
        group.getRowCount());
  }

  /** Spark's own functions say in which calendar an early date was written, or refuse it. */
  private void rebaseDates(Stored column) {
    long[] days = column.values.words;
    for (int i = 0; column.type == StoredType.DATE && i < size; i++) {
      if (days[i] < FIRST_GREGORIAN_DAY) {
        Map<String, String> said = footer.getFileMetaData().getKeyValueMetaData();
        try {
          RebaseDateTime.RebaseSpec calendar =
              DataSourceUtils.datetimeRebaseSpec(said::get, request.dateRebaseMode);
          days[i] =
              (Integer)
                  DataSourceUtils.createDateRebaseFuncInRead(calendar.mode(), "Parquet")
                      .apply((int) days[i]);
        } catch (RuntimeException inDoubt) {
          throw SparkErrors.reading(request.input, Storage.display(piece.path()), inDoubt);
        }
      }
    }
  }
}
