package io.overlap.job.diff;

import io.overlap.engine.rows.RowChanges.Change;
import io.overlap.input.equality.CommonFields;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.KeyParts;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.rows.PackedRows;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code --cells}: a row for each changed cell.
 *
 * @param keyColumns for each column of the key, its index among the {@code columns}. If that is -1,
 *     the result has the key's text.
 */
record ChangedCells(CommonFields columns, List<String> keyNames, List<Integer> keyColumns)
    implements Serializable {
  private static final List<String> CELL = List.of("column", "before", "after");

  StructType schema() {
    var schema = new StructType();
    for (int part = 0; part < keyNames.size(); part++) {
      int index = keyColumns.get(part);
      schema =
          index < 0
              ? schema.add(keyNames.get(part), DataTypes.StringType)
              : schema.add(columns.schema().fields()[index]);
    }
    for (String name : CELL) {
      schema = ResultRows.freeing(name, "key_", schema).add(name, DataTypes.StringType);
    }
    return schema;
  }

  /** The cells of {@code changes}, each with its row's key. */
  JavaRDD<RowBatch> of(JavaRDD<RowBatch> changes) {
    return changes.mapPartitions(batches -> Tasks.iterate(new Cells(batches)));
  }

  private InternalRow cell(
      KeyBatch keys, int after, InternalRow old, InternalRow next, int column) {
    int parts = keyNames.size();
    byte[][] key = KeyParts.split(keys.bytes(), keys.offset(after), keys.length(after), parts);
    StructField[] fields = columns.schema().fields();
    @Nullable Object[] values = new Object[parts + CELL.size()];
    for (int part = 0; part < parts; part++) {
      int index = keyColumns.get(part);
      if (index < 0) {
        values[part] = UTF8String.fromBytes(key[part]);
      } else if (!old.isNullAt(index)) {
        values[part] = old.get(index, fields[index].dataType());
      }
    }
    values[parts] = UTF8String.fromString(fields[column].name());
    values[parts + 1] = columns.text(old, column);
    values[parts + 2] = columns.text(next, column);
    return new GenericInternalRow(values);
  }

  /** A row can have more changed cells than a batch holds. */
  private final class Cells implements Tasks.Producer<RowBatch> {
    private final Iterator<RowBatch> batches;
    private final UnsafeProjection packer = UnsafeProjection.create(schema());
    private final RowBatch out = new RowBatch();
    private RowBatch batch = new RowBatch();
    private int size;
    private int row;
    private InternalRow old = InternalRow.empty();
    private InternalRow next = old;
    private BitSet waiting = new BitSet();

    Cells(Iterator<RowBatch> batches) {
      this.batches = batches;
    }

    @Override
    public @Nullable RowBatch next() {
      out.keys().clear();
      out.rows().clear();
      while (!out.rows().isFull() && hasWaitingCell()) {
        int column = waiting.nextSetBit(0);
        waiting.clear(column);
        KeyBatch keys = batch.keys();
        out.keys().addCopy(keys.bytes(), keys.offset(row), keys.length(row));
        PackedRows.add(packer.apply(cell(keys, row, old, next, column)), out.rows());
      }
      return out.size() == 0 ? null : out;
    }

    private boolean hasWaitingCell() {
      while (waiting.isEmpty()) {
        if (row + 1 < size) {
          if (batch.rows().state(++row) == Change.AFTER.state()) {
            old = columns.compact().at(batch.rows(), row - 1);
            next = columns.compact().at(batch.rows(), row);
            waiting = ChangeTally.changedColumns(columns, old, next);
          }
        } else if (batches.hasNext()) {
          batch = batches.next();
          size = batch.size();
          row = -1;
        } else {
          return false;
        }
      }
      return true;
    }
  }
}
