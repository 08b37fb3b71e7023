package io.overlap.sql;

import io.overlap.kernel.keys.KeyArena;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.rows.Seqs;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection$;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Reads one partition of an operator's child as batches of keys, with or without their rows. */
final class KeyReader {
  private final Iterator<Iterator<InternalRow>> chunks;
  private final KeyLayout layout;
  private final @Nullable UnsafeProjection projection;
  private final int[] ordinals;
  private final KeyArena arena = new KeyArena();
  private final RowBatch batch = new RowBatch();
  private Iterator<InternalRow> rows = Collections.emptyIterator();
  private @Nullable UnsafeProjection wholeRow;

  /** The {@code key} is bound to the rows, which come in {@code chunks}. */
  KeyReader(Iterator<Iterator<InternalRow>> chunks, List<Expression> key) {
    this.chunks = chunks;
    layout = new KeyLayout(key);
    if (key.stream().allMatch(KeyReader::isReadInPlace)) {
      projection = null;
      ordinals = key.stream().mapToInt(column -> ((BoundReference) column).ordinal()).toArray();
    } else {
      projection = UnsafeProjection$.MODULE$.create(Seqs.<Expression>toScala(key));
      ordinals = IntStream.range(0, key.size()).toArray();
    }
  }

  @Nullable KeyBatch nextKeys() {
    while (arena.hasRoom() && hasNextRow()) {
      addKey(rows.next());
    }
    arena.moveTo(batch.keys());
    return batch.keys().size() == 0 ? null : batch.keys();
  }

  @Nullable RowBatch nextRows(StructType schema) {
    if (wholeRow == null) {
      wholeRow = UnsafeProjection$.MODULE$.create(schema);
    }
    KeyBatch copies = batch.rows();
    copies.clear();
    while (arena.hasRoom() && !copies.isFull() && hasNextRow()) {
      InternalRow next = rows.next();
      UnsafeRow row = next instanceof UnsafeRow unsafe ? unsafe : wholeRow.apply(next);
      addKey(row);
      int at = copies.addBlank(row.getSizeInBytes());
      row.writeToMemory(copies.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) at);
    }
    arena.moveTo(batch.keys());
    return batch.size() == 0 ? null : batch;
  }

  private boolean hasNextRow() {
    while (!rows.hasNext()) {
      if (!chunks.hasNext()) {
        return false;
      }
      rows = chunks.next();
    }
    return true;
  }

  private void addKey(InternalRow row) {
    layout.encode(projection == null ? row : projection.apply(row), ordinals, arena.buffer());
    arena.endKey();
  }

  private static boolean isReadInPlace(Expression column) {
    return column instanceof BoundReference && !KeyLayout.needsUnsafeRow(column.dataType());
  }
}
