package io.overlap.output.format;

import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.KeyDecoder;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * A result as typed columns.
 *
 * @param rows each valid only until the iterator advances
 * @param schema their columns
 */
public record ResultRows(JavaRDD<InternalRow> rows, StructType schema) {
  /** Makes the row for an entry of a batch. */
  @FunctionalInterface
  public interface Decoder extends Serializable {
    InternalRow row(KeyBatch batch, int index);
  }

  public static ResultRows of(JavaRDD<KeyBatch> batches, StructType schema, Decoder decoder) {
    return new ResultRows(
        batches.mapPartitions(partition -> Tasks.iterate(new Decoding(partition, decoder))),
        schema);
  }

  /** A column for each of the key's. */
  public static ResultRows ofKeys(JavaRDD<KeyBatch> keys, KeySchema key) {
    return of(
        keys,
        KeyTypes.sparkSchema(key),
        (batch, i) -> KeyDecoder.row(key, batch.bytes(), batch.offset(i), batch.length(i)));
  }

  /** Entries that are each the bytes of an {@link UnsafeRow}. */
  public static ResultRows ofPacked(JavaRDD<KeyBatch> rows, StructType schema) {
    int columns = schema.length();
    return of(
        rows,
        schema,
        (batch, i) -> {
          var row = new UnsafeRow(columns);
          row.pointTo(
              batch.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) batch.offset(i), batch.length(i));
          return row;
        });
  }

  /** The same rows, persisted on the executors' disks once computed. */
  public ResultRows persisted(Run run) {
    StructType columns = schema;
    JavaRDD<KeyBatch> packed = rows.mapPartitions(each -> Tasks.iterate(packer(each, columns)));
    return ofPacked(KeyBlocks.unpack(run.persist(KeyBlocks.pack(run, packed))), schema);
  }

  /** The same rows in as many partitions as a folder has parts. */
  public ResultRows inParts(Run run) {
    return new ResultRows(PartFiles.asParts(run, rows), schema);
  }

  public Dataset<Row> toFrame(SparkSession spark) {
    return InternalRows.toFrame(spark, rows, schema);
  }

  private static Tasks.Producer<KeyBatch> packer(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection projection = UnsafeProjection.create(schema);
    var batch = new KeyBatch();
    return () -> {
      batch.clear();
      while (!batch.isFull() && rows.hasNext()) {
        UnsafeRow row = projection.apply(rows.next());
        int start = batch.addBlank(row.getSizeInBytes());
        row.writeToMemory(batch.bytes(), Platform.BYTE_ARRAY_OFFSET + (long) start);
      }
      return batch.size() == 0 ? null : batch;
    };
  }

  private static final class Decoding implements Tasks.Producer<InternalRow> {
    private final Iterator<KeyBatch> batches;
    private final Decoder decoder;
    private KeyBatch batch = new KeyBatch();
    private int size;
    private int index;

    Decoding(Iterator<KeyBatch> batches, Decoder decoder) {
      this.batches = batches;
      this.decoder = decoder;
    }

    @Override
    public @Nullable InternalRow next() {
      while (index == size) {
        if (!batches.hasNext()) {
          return null;
        }
        batch = batches.next();
        size = batch.size();
        index = 0;
      }
      return decoder.row(batch, index++);
    }
  }
}
