package io.overlap.job.diff;

import io.overlap.engine.rows.RowChanges.Change;
import io.overlap.input.equality.CommonFields;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.Run;
import io.overlap.spark.rows.CompactRows;
import io.overlap.spark.task.PartitionAccumulator;
import io.overlap.spark.task.Tasks;
import java.util.BitSet;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;

/** Counts the changes of a diff as they are computed, exactly under retries. */
final class ChangeTally {
  /** A partition's counts are one for each {@link Change#state}, then one for each column. */
  static final int FIRST_COLUMN = Change.values().length;

  private final CommonFields columns;
  private final PartitionAccumulator<long[]> byPartition;

  ChangeTally(Run run, CommonFields columns) {
    this.columns = columns;
    byPartition = run.newAccumulator();
  }

  /** The columns that differ between the row at {@code after} and the one before it. */
  static BitSet changedColumns(CommonFields columns, KeyBatch rows, int after) {
    CompactRows compact = columns.compact();
    return changedColumns(columns, compact.at(rows, after - 1), compact.at(rows, after));
  }

  static BitSet changedColumns(CommonFields columns, InternalRow old, InternalRow next) {
    int width = columns.schema().length();
    var changed = new BitSet();
    for (int column = 0; column < width; column++) {
      changed.set(column, !columns.areEqual(old, next, column));
    }
    return changed;
  }

  /**
   * The {@code paired} rows without the pairs that count as equal, as under a tolerance. They are
   * counted whenever they are computed.
   */
  JavaRDD<RowBatch> over(JavaRDD<RowBatch> paired) {
    PartitionAccumulator<long[]> shipped = byPartition;
    CommonFields fields = columns;
    return paired.mapPartitionsWithIndex(
        (partition, batches) -> {
          long[] counts = new long[FIRST_COLUMN + fields.schema().length()];
          return Tasks.iterate(
              () -> {
                if (!batches.hasNext()) {
                  shipped.record(partition, counts);
                  return null;
                }
                return keepChanges(batches.next(), fields, counts);
              });
        },
        false);
  }

  /** One of the counts over all partitions, once every change was computed. */
  long total(int index) {
    return byPartition.value().stream().mapToLong(counts -> counts[index]).sum();
  }

  Map<Integer, long[]> byPartition() {
    return byPartition.byPartition();
  }

  private static RowBatch keepChanges(RowBatch batch, CommonFields fields, long[] counts) {
    KeyBatch rows = batch.rows();
    int size = 0;
    for (int i = 0; i < rows.size(); i++) {
      if (rows.state(i) == Change.BEFORE.state()) {
        BitSet changed = changedColumns(fields, rows, i + 1);
        if (changed.isEmpty()) {
          i++;
          continue;
        }
        changed.stream().forEach(column -> counts[FIRST_COLUMN + column]++);
      }
      counts[rows.state(i)]++;
      batch.keys().move(i, size);
      rows.move(i, size++);
    }
    batch.keys().truncate(size);
    rows.truncate(size);
    return batch;
  }
}
