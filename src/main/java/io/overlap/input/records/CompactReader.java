package io.overlap.input.records;

import io.overlap.input.files.BatchReader;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.rows.ColumnRows;
import io.overlap.spark.rows.CompactEncoder;
import io.overlap.spark.rows.RowConversion;
import io.overlap.spark.task.Picker;
import java.io.IOException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Gives the keys of a split's rows, and the rows as a {@link CompactEncoder} writes them. It is
 * either read to its end or picked from.
 */
public final class CompactReader implements BatchReader.Forwarding<RowBatch>, Picker<RowBatch> {
  private final BatchReader<InternalRow> records;
  private final KeyCursor cursor;
  private final CompactEncoder encoder;
  private final KeyArena keys = new KeyArena();
  private final KeyArena rows = new KeyArena();
  private final RowBatch batch = new RowBatch();
  private boolean hasEnded;
  private int nextToPick;

  public CompactReader(BatchReader<InternalRow> records, KeyRule rule, RowConversion conversion) {
    this.records = records;
    cursor = new KeyCursor(rule, records);
    encoder = new CompactEncoder(conversion);
  }

  @Override
  public @Nullable RowBatch next() throws IOException {
    if (hasEnded) {
      return null;
    }
    ColumnRows lent = encoder.takesColumns() ? cursor.borrowRows(batch.keys()) : null;
    if (lent != null) {
      encoder.encode(lent, batch.keys(), batch.rows());
    } else {
      do {
        hasEnded = !addRow();
      } while (!hasEnded && rows.hasRoom());
      moveToBatch();
    }
    cursor.count(batch.keys());
    return batch;
  }

  @Override
  public @Nullable RowBatch at(int index) throws IOException {
    cursor.skip(index - nextToPick);
    nextToPick = index + 1;
    return addRow() ? moveToBatch() : null;
  }

  @Override
  public BatchReader<?> reader() {
    return records;
  }

  @Override
  public void close() throws IOException {
    records.close();
  }

  private boolean addRow() throws IOException {
    int keyStart = keys.buffer().length();
    InternalRow row = cursor.nextKey(keys.buffer());
    if (row != null) {
      encoder.append(row, keys.buffer(), keyStart, rows.buffer());
      keys.endKey();
      rows.endKey();
    }
    return row != null;
  }

  private RowBatch moveToBatch() {
    keys.moveTo(batch.keys());
    rows.moveTo(batch.rows());
    return batch;
  }
}
