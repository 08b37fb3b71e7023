package io.overlap.input.records;

import io.overlap.input.files.BatchReader;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.spark.rows.PackedRows;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.rows.SliceRow;
import java.io.IOException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** From rows to batches of keys, of values, or of rows with their keys. */
public final class Batchers {
  private Batchers() {}

  public static JavaRDD<BatchReader<KeyBatch>> keys(
      JavaRDD<BatchReader<InternalRow>> splits, KeyRule rule) {
    return splits.map(records -> new KeyReader(rule, records, false));
  }

  /** The keys with an empty one for each that is missing. */
  public static JavaRDD<BatchReader<KeyBatch>> keyOfEachRow(
      JavaRDD<BatchReader<InternalRow>> splits, KeyRule rule) {
    return splits.map(records -> new KeyReader(rule, records, true));
  }

  public static JavaRDD<BatchReader<ValueBatch>> values(
      JavaRDD<BatchReader<InternalRow>> splits, KeyRule rule) {
    return splits.map(records -> new ValueReader(rule, records));
  }

  /** The {@code rows} with their keys. */
  public static JavaRDD<BatchReader<RowBatch>> rows(Rows rows, int splits, KeyRule rule) {
    StructType schema = rows.scan().rowSchema();
    RowConversion reordering = rows.reordering().orElse(null);
    JavaRDD<BatchReader<InternalRow>> readers = rows.scan().readers().apply(splits);
    return rows.areLines()
        ? readers.map(records -> new LineReader(rule, records))
        : readers.map(records -> new RowReader(rule, schema, reordering, records));
  }

  /** The bytes of each record's first field as a row, with every key left empty. */
  public static JavaRDD<BatchReader<RowBatch>> bareLines(JavaRDD<BatchReader<InternalRow>> splits) {
    return splits.map(BareLineReader::new);
  }

  private abstract static class Reader<B> implements BatchReader.Forwarding<B> {
    final KeyCursor cursor;
    final B batch;
    private final BatchReader<InternalRow> records;
    private boolean ended;

    Reader(KeyRule rule, BatchReader<InternalRow> records, B batch) {
      this.cursor = new KeyCursor(rule, records);
      this.records = records;
      this.batch = batch;
    }

    /** Refills the batch from the cursor, and says whether there may be more. */
    abstract boolean fill() throws IOException;

    @Override
    public @Nullable B next() throws IOException {
      if (ended) {
        return null;
      }
      ended = !fill();
      return batch;
    }

    @Override
    public final BatchReader<?> reader() {
      return records;
    }
  }

  private static final class KeyReader extends Reader<KeyBatch> {
    private final KeyArena keys = new KeyArena();
    private final boolean keepsMissing;

    KeyReader(KeyRule rule, BatchReader<InternalRow> records, boolean keepsMissing) {
      super(rule, records, new KeyBatch());
      this.keepsMissing = keepsMissing;
    }

    @Override
    boolean fill() throws IOException {
      long missing = counts().missingKeys;
      if (cursor.borrowRows(batch) != null) {
        cursor.count(keepsMissing || missing == counts().missingKeys ? batch : batch.dropEmpty());
        return true;
      }
      boolean more = true;
      for (int i = 0; more && i < KeyBatch.CAPACITY && keys.hasRoom(); i++) {
        more = cursor.nextKey(keys.buffer()) != null;
        if (keys.hasOpenKey() || (more && keepsMissing)) {
          keys.endKey();
        }
        if (more) {
          cursor.takeKeys(keys);
        }
      }
      keys.moveTo(batch);
      cursor.count(batch);
      return more;
    }
  }

  private static final class ValueReader extends Reader<ValueBatch> {
    ValueReader(KeyRule rule, BatchReader<InternalRow> records) {
      super(rule, records, new ValueBatch());
    }

    @Override
    boolean fill() throws IOException {
      batch.setSize(0);
      if (cursor.borrowValues(batch)) {
        return true;
      }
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
  }

  private static final class RowReader extends Reader<RowBatch> {
    private final KeyArena keys = new KeyArena();
    private final StructType schema;
    private final int width;
    private final @Nullable RowConversion reordering;
    private @Nullable UnsafeProjection projection;

    RowReader(
        KeyRule rule,
        StructType schema,
        @Nullable RowConversion reordering,
        BatchReader<InternalRow> records) {
      super(rule, records, new RowBatch());
      this.schema = schema;
      this.reordering = reordering;
      this.width = schema.length();
    }

    @Override
    boolean fill() throws IOException {
      KeyBatch rows = batch.rows();
      rows.clear();
      InternalRow row;
      do {
        row = cursor.nextKey(keys.buffer());
        if (row != null) {
          keys.endKey();
          PackedRows.add(pack(row), rows);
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
    public @Nullable RowBatch next() throws IOException {
      RowBatch rows = super.next();
      return rows == null || reordering == null ? rows : reordering.apply(rows);
    }
  }

  private static final class LineReader extends Reader<RowBatch> {
    private final KeyArena keys = new KeyArena();
    private final KeyArena lines = new KeyArena();

    LineReader(KeyRule rule, BatchReader<InternalRow> records) {
      super(rule, records, new RowBatch());
    }

    @Override
    boolean fill() throws IOException {
      InternalRow row;
      do {
        row = cursor.nextKey(keys.buffer());
        if (row != null) {
          keys.endKey();
          SliceRow.appendText(row, 0, lines.buffer());
          lines.endKey();
        }
      } while (row != null && lines.hasRoom() && keys.hasRoom());
      keys.moveTo(batch.keys());
      lines.moveTo(batch.rows());
      cursor.count(batch.keys());
      return row != null;
    }
  }

  private static final class BareLineReader implements BatchReader.Forwarding<RowBatch> {
    private final BatchReader<InternalRow> records;
    private final KeyArena lines = new KeyArena();
    private final RowBatch batch = new RowBatch();

    BareLineReader(BatchReader<InternalRow> records) {
      this.records = records;
    }

    @Override
    public BatchReader<?> reader() {
      return records;
    }

    @Override
    public @Nullable RowBatch next() throws IOException {
      batch.keys().clear();
      for (InternalRow row; lines.hasRoom() && (row = records.next()) != null; ) {
        SliceRow.appendText(row, 0, lines.buffer());
        lines.endKey();
        batch.keys().addSlice(0, 0);
      }
      lines.moveTo(batch.rows());
      return batch.size() == 0 ? null : batch;
    }
  }
}
