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
import io.overlap.spark.rows.ParquetDates;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows of those row groups whose middle lies in a piece of a file, as in Spark. */
final class PageRows implements BatchReader<InternalRow> {
  private static final int LEAST_READ_AHEAD_BYTES = 16 << 10;
  private static final int ONE_COLUMN_READ_AHEAD_BYTES = 8 << 20;

  // A request to a store takes as long as reading megabytes. The columns share this much, so that
  // a usual row group is read in one sweep.
  private static final double READ_AHEAD_BYTES = 128 << 20;

  // Values from a dictionary can take far more than their page once they are copied.
  private static final int LENT_BYTES = 512 << 10;

  /** What a scan reads. The checksums of its key's columns must be the same in every reading. */
  record Request(
      Input input,
      Storage storage,
      StructType columns,
      List<Integer> keyOrdinals,
      PartitionColumns partitions,
      StructType partitionSchema,
      ParquetDates dates)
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
    footer = footerOfPiece();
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
    long rowBytes = 1 + Stream.of(values).mapToLong(column -> column.longest).sum();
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

  private ParquetMetadata footerOfPiece() throws IOException {
    long end = piece.isLast() ? Long.MAX_VALUE : piece.endExclusive();
    try {
      return RowGroups.footer(
          piece.status(),
          request.storage.configurationFor(piece.path()),
          ParquetMetadataConverter.range(piece.start(), end));
    } catch (IOException | RuntimeException failure) {
      piece.checkUnchanged(request.storage);
      throw new IOException(failure.getMessage(), failure);
    }
  }

  private Stored open(Type column, int field) {
    LongConsumer checksums =
        request.keyOrdinals.contains(field) ? page -> counts.fingerprint += page : page -> {};
    var pages = new ChunkPages(file, checksums);
    StoredType type = StoredType.of(column);
    boolean isOptional = column.isRepetition(Type.Repetition.OPTIONAL);
    var decoder = new ColumnDecoder(pages, type, isOptional, values[field]);
    return new Stored(column.getName(), type, decoder, values[field]);
  }

  /** A batch ends where any column's page does, since its strings lie in that page. */
  private boolean decodeBatch() throws IOException {
    if (leftInGroup == 0) {
      if (!groups.hasNext()) {
        return false;
      }
      open(groups.next());
    }
    index = 0;
    size = (int) Math.min(leftInGroup, KeyBatch.CAPACITY);
    forEachStored(column -> size = Math.min(size, column.decoder.available()));
    forEachStored(column -> column.decoder.decode(size));
    stored.forEach(this::rebaseDates);
    leftInGroup -= size;
    return true;
  }

  private void open(BlockMetaData group) throws IOException {
    leftInGroup = group.getRowCount();
    var chunks = group.getColumns().stream().collect(Collectors.groupingBy(RowGroups::columnOf));
    Function<Stored, ColumnChunkMetaData> chunkOf =
        column -> chunks.getOrDefault(column.name, List.of()).get(0);
    long allBytes = stored.stream().map(chunkOf).mapToLong(ColumnChunkMetaData::getTotalSize).sum();
    double budget = stored.size() == 1 ? ONE_COLUMN_READ_AHEAD_BYTES : READ_AHEAD_BYTES;
    double share = Storage.isLocal(piece.path()) ? 0 : budget / Math.max(1, allBytes);
    forEachStored(
        column -> {
          ColumnChunkMetaData chunk = chunkOf.apply(column);
          long readAhead = Math.max(LEAST_READ_AHEAD_BYTES, (long) (share * chunk.getTotalSize()));
          column.decoder.open(chunk, leftInGroup, readAhead);
        });
  }

  private void forEachStored(IOConsumer<Stored> step) throws IOException {
    for (Stored column : stored) {
      try {
        step.accept(column);
      } catch (IOException | RuntimeException failure) {
        piece.checkUnchanged(request.storage);
        String cause = failure instanceof IOException ? failure.getMessage() : "a page is invalid";
        throw new IOException(
            "in the column %s, %s. Restore the file, or try Spark's reader with --where true."
                .formatted(Printable.excerpt(column.name), cause),
            failure);
      }
    }
  }

  private void rebaseDates(Stored column) {
    try {
      if (column.type == StoredType.DATE) {
        request.dates.rebase(column.values.words, size, footer.getFileMetaData());
      }
    } catch (RuntimeException inDoubt) {
      throw SparkErrors.reading(request.input, Storage.display(piece.path()), inDoubt);
    }
  }
}
