package io.overlap.job.history;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.FilePiece;
import io.overlap.input.files.ReadCounts;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyBuffer;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the keys in a piece of a batch's Parquet part. Spark's own scan would put the files of
 * several batches in one partition, and a scan for each batch takes too long to plan.
 */
final class StoredParquet implements BatchReader<KeyBatch> {
  private final ParquetFileReader file;
  private final ReadCounts counts;
  private final KeyBatch keys = new KeyBatch();
  private final KeyBuffer key = new KeyBuffer();
  private final KeyParts.PartWriter parts = this::appendPart;
  private List<ColumnReader> columns = List.of();
  private long rowsLeftInGroup;

  StoredParquet(Storage storage, FilePiece piece, ReadCounts counts) throws IOException {
    this.counts = counts;
    Configuration settings = storage.configurationFor(piece.path());
    file =
        ParquetFileReader.open(
            HadoopInputFile.fromStatus(piece.status(), settings),
            HadoopReadOptions.builder(settings, piece.path())
                .withRange(piece.start(), piece.endExclusive())
                .usePageChecksumVerification()
                .build());
  }

  @Override
  public @Nullable KeyBatch next() throws IOException {
    if (rowsLeftInGroup == 0 && !openNextRowGroup()) {
      return null;
    }
    keys.clear();
    for (; rowsLeftInGroup > 0 && !keys.isFull(); rowsLeftInGroup--) {
      key.truncate(0);
      KeyParts.append(columns.size(), parts, key);
      keys.addCopy(key.bytes(), 0, key.length());
    }
    counts.rows += keys.size();
    return keys;
  }

  @Override
  public ReadCounts counts() {
    return counts;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private boolean openNextRowGroup() throws IOException {
    PageReadStore pages = file.readNextRowGroup();
    if (pages == null) {
      return false;
    }
    MessageType schema = file.getFileMetaData().getSchema();
    var group =
        new ColumnReadStoreImpl(
            pages,
            new DummyRecordConverter(schema).getRootConverter(),
            schema,
            file.getFileMetaData().getCreatedBy());
    columns = schema.getColumns().stream().map(group::getColumnReader).toList();
    rowsLeftInGroup = pages.getRowCount();
    return true;
  }

  private void appendPart(int part, KeyBuffer out) {
    ColumnReader column = columns.get(part);
    if (column.getCurrentDefinitionLevel() == column.getDescriptor().getMaxDefinitionLevel()) {
      ByteBuffer value = column.getBinary().toByteBuffer();
      int length = value.remaining();
      int start = out.extend(length);
      value.get(value.position(), out.bytes(), start, length);
    }
    column.consume();
  }
}
