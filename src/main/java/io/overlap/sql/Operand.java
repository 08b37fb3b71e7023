package io.overlap.sql;

import io.overlap.engine.Side;
import io.overlap.engine.rows.RowSide;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.spark.rows.FileScans;
import io.overlap.spark.rows.Seqs;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.task.Tasks;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * One executed child of an operator, as the engine takes it.
 *
 * @param chunks its rows: an iterator for each columnar batch, or one for each partition
 * @param key bound to those rows
 */
record Operand(
    JavaRDD<Iterator<InternalRow>> chunks,
    StructType schema,
    List<Expression> key,
    Estimate estimate) {
  private static final long COALESCED_BYTES = 64 << 20;

  static Operand execute(SparkPlan child, List<Expression> key, Estimate estimate, int cores) {
    JavaRDD<Iterator<InternalRow>> chunks =
        FileScans.batches(child)
            .map(batches -> batches.map(ColumnarBatch::rowIterator))
            .orElseGet(
                () -> child.execute().toJavaRDD().mapPartitions(rows -> List.of(rows).iterator()));
    var columns = package$.MODULE$.AttributeSeq(child.output());
    return new Operand(
        coalesced(chunks, child, cores),
        child.schema(),
        key.stream().map(column -> BindReferences.bindReference(column, columns, false)).toList(),
        estimate);
  }

  long bytes() {
    return estimate.keyBytes(chunks.getNumPartitions());
  }

  /** Only a scan of files is sampled. The keys that a prefilter is built from are persisted. */
  Side side() {
    List<Expression> shipped = key;
    JavaRDD<KeyBatch> keys =
        chunks.mapPartitions(all -> Tasks.iterate(new KeyReader(all, shipped)::nextKeys));
    return estimate.isRepeatable()
        ? new Side(bytes(), Side.Rereading.COSTLY, () -> keys).withSample(() -> keys)
        : new Side(bytes(), Side.Rereading.UNSAFE, () -> keys);
  }

  RowSide rowSide() {
    List<Expression> shipped = key;
    StructType ofRows = schema;
    JavaRDD<RowBatch> rows =
        chunks.mapPartitions(
            all -> {
              var reader = new KeyReader(all, shipped);
              return Tasks.iterate(() -> reader.nextRows(ofRows));
            });
    Side side = side();
    return new RowSide(side, side::keys, () -> rows, Optional::empty);
  }

  // Below an operator that it does not know, adaptive execution coalesces shuffles only if every
  // child reads one, so a small aggregate would come in 200 partitions.
  private static <T> JavaRDD<T> coalesced(JavaRDD<T> rdd, SparkPlan child, int cores) {
    double bytes =
        Seqs.stream(child.collectLeaves())
            .mapToDouble(
                leaf ->
                    leaf instanceof ShuffleQueryStageExec stage
                        ? stage.getRuntimeStatistics().sizeInBytes().doubleValue()
                        : Double.POSITIVE_INFINITY)
            .sum();
    return Partitions.coalesceInOrder(rdd, (int) Math.max(cores, bytes / COALESCED_BYTES));
  }
}
