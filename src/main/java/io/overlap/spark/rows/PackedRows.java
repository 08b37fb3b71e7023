package io.overlap.spark.rows;

import io.overlap.kernel.keys.KeyBatch;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Rows as entries of a batch, each the bytes of an {@link UnsafeRow}. */
public final class PackedRows {
  private PackedRows() {}

  /** A view of one entry, valid while the batch is. */
  public static UnsafeRow at(KeyBatch rows, int index, int columns) {
    var row = new UnsafeRow(columns);
    row.pointTo(
        rows.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) rows.offset(index), rows.length(index));
    return row;
  }

  /** Adds a copy of {@code row}. */
  public static void add(UnsafeRow row, KeyBatch rows) {
    long start = rows.addBlank(row.getSizeInBytes());
    row.writeToMemory(rows.bytes(), Platform.BYTE_ARRAY_OFFSET + start);
  }
}
