package io.overlap.input.table;

import io.overlap.input.BatchReader;
import io.overlap.input.ReadCounts;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.KeyBuffer;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.ValueBatch;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** From rows to batches of keys, of values, or of rows with their keys. */
final class Batchers {
  private static final int BATCH_BYTES = 256 << 10;

  private Batchers() {}

  static Feed.Batcher<KeyBatch> keys(KeyRule rule) {
    return (records, counts) -> new KeyReader(rule, records, counts);
  }

  static Feed.Batcher<ValueBatch> values(KeyRule rule) {
    return (records, counts) -> new ValueReader(rule, records, counts);
  }

  /** The rows are the first fields of the records, as many as {@code schema} has. */
  static Feed.Batcher<RowBatch> rows(KeyRule rule, StructType schema) {
    return (records, counts) -> new RowReader(rule, schema, records, counts);
  }

  /** The first field of each record, which is text, as a batch of its own. */
  static Feed.Batcher<String> firstFields() {
    return FirstFields::new;
  }

  private record FirstFields(Records records, ReadCounts counts) implements BatchReader<String> {
    @Override
    public @Nullable String next() throws IOException {
      InternalRow row = records.next();
      return row == null ? null : row.getString(0);
    }

    @Override
    public void close() throws IOException {
      records.close();
    }
  }

  private abstract static class Reader<B> implements BatchReader<B> {
    final KeyCursor cursor;
    private final Records records;
    private final ReadCounts counts;
    private boolean ended;

    Reader(KeyRule rule, Records records, ReadCounts counts) {
      this.cursor = new KeyCursor(rule, records, counts);
      this.records = records;
      this.counts = counts;
    }

    /** Refills the batch from the cursor, and says whether there may be more. */
    abstract boolean fill() throws IOException;

    abstract B batch();

    @Override
    public final @Nullable B next() throws IOException {
      if (ended) {
        return null;
      }
      ended = !fill();
      return batch();
    }

    @Override
    public final ReadCounts counts() {
      return counts;
    }

    @Override
    public final void close() throws IOException {
      records.close();
    }
  }

  /** Keys that are written end to end, then lent to a batch: the buffer may move as it grows. */
  private static final class KeyArena {
    final KeyBuffer buffer = new KeyBuffer();
    private final int[] bounds = new int[KeyBatch.CAPACITY + 1];
    private int size;

    boolean hasRoom() {
      return size < KeyBatch.CAPACITY && buffer.length() < BATCH_BYTES;
    }

    boolean hasOpenKey() {
      return buffer.length() > bounds[size];
    }

    void endKey() {
      bounds[++size] = buffer.length();
    }

    void moveTo(KeyBatch batch) {
      batch.borrow(buffer.bytes());
      for (int i = 0; i < size; i++) {
        batch.addSlice(bounds[i], bounds[i + 1] - bounds[i]);
      }
      size = 0;
      buffer.truncate(0);
    }
  }

  private static final class KeyReader extends Reader<KeyBatch> {
    private final KeyArena keys = new KeyArena();
    private final KeyBatch batch = new KeyBatch();

    KeyReader(KeyRule rule, Records records, ReadCounts counts) {
      super(rule, records, counts);
    }

    @Override
    boolean fill() throws IOException {
      boolean more = true;
      for (int i = 0; more && i < KeyBatch.CAPACITY && keys.hasRoom(); i++) {
        more = cursor.nextKey(keys.buffer) != null;
        if (keys.hasOpenKey()) {
          keys.endKey();
        }
      }
      keys.moveTo(batch);
      cursor.count(batch);
      return more;
    }

    @Override
    KeyBatch batch() {
      return batch;
    }
  }

  private static final class ValueReader extends Reader<ValueBatch> {
    private final ValueBatch batch = new ValueBatch();

    ValueReader(KeyRule rule, Records records, ReadCounts counts) {
      super(rule, records, counts);
    }

    @Override
    boolean fill() throws IOException {
      batch.setSize(0);
      for (int i = 0; i < ValueBatch.CAPACITY; i++) {
        if (cursor.nextInteger() == null) {
          return false;
        }
        if (!cursor.isMissing()) {
          batch.add(cursor.value());
        }
      }
      return true;
    }

    @Override
    ValueBatch batch() {
      return batch;
    }
  }

  private static final class RowReader extends Reader<RowBatch> {
    private final KeyArena keys = new KeyArena();
    private final RowBatch batch = new RowBatch();
    private final StructType schema;
    private final int width;
    private @Nullable UnsafeProjection projection;

    RowReader(KeyRule rule, StructType schema, Records records, ReadCounts counts) {
      super(rule, records, counts);
      this.schema = schema;
      this.width = schema.length();
    }

    @Override
    boolean fill() throws IOException {
      KeyBatch rows = batch.rows();
      rows.clear();
      InternalRow row;
      do {
        row = cursor.nextKey(keys.buffer);
        if (row != null) {
          keys.endKey();
          UnsafeRow packed = pack(row);
          long start = rows.addBlank(packed.getSizeInBytes());
          packed.writeToMemory(rows.bytes(), Platform.BYTE_ARRAY_OFFSET + start);
        }
      } while (row != null && !rows.isFull() && keys.hasRoom());
      keys.moveTo(batch.keys());
      cursor.count(batch.keys());
      return row != null;
    }

    private UnsafeRow pack(InternalRow row) {
      if (row instanceof UnsafeRow packed && packed.numFields() == width) {
        return packed;
      }
      if (projection == null) {
        projection = UnsafeProjection.create(schema);
      }
      return projection.apply(row);
    }

    @Override
    RowBatch batch() {
      return batch;
    }
  }
}
