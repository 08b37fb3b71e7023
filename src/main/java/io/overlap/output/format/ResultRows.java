package io.overlap.output.format;

import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.KeyDecoder;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.rows.PackedRows;
import io.overlap.spark.shuffle.KeyBlocks;
import io.overlap.spark.task.Tasks;
import java.io.Serializable;
import java.util.Iterator;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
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
    return of(keys, KeyTypes.sparkSchema(key), keyDecoder(key));
  }

  public static Decoder keyDecoder(KeySchema key) {
    return (batch, i) -> KeyDecoder.row(key, batch.bytes(), batch.offset(i), batch.length(i));
  }

  /** Entries that are each the bytes of an {@link UnsafeRow}. */
  public static ResultRows ofPacked(JavaRDD<KeyBatch> rows, StructType schema) {
    return of(rows, schema, packedDecoder(schema));
  }

  public static Decoder packedDecoder(StructType schema) {
    int columns = schema.length();
    return (batch, i) -> PackedRows.at(batch, i, columns);
  }

  /**
   * {@code columns} with the name {@code taken} made free: a column of that name gets {@code
   * prefix} until its name is unique.
   */
  public static StructType freeing(String taken, String prefix, StructType columns) {
    Set<String> names =
        Stream.of(columns.fieldNames())
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    var renamed = new StructType();
    for (StructField column : columns.fields()) {
      String name = column.name();
      while (column.name().equalsIgnoreCase(taken)
          && names.contains(name.toLowerCase(Locale.ROOT))) {
        name = prefix + name;
      }
      renamed = renamed.add(name, column.dataType(), column.nullable(), column.metadata());
    }
    return renamed;
  }

  /** These rows, persisted on the executors' disks once computed. */
  public ResultRows persisted(Run run) {
    return ofPacked(
        KeyBlocks.unpack(run.scratch().persistResult(packed(run), Block::streamBytes)), schema);
  }

  /** These rows in one partition, for one task to read. They are computed now, in parallel. */
  ResultRows inOnePartition(Run run) {
    return ofPacked(
        KeyBlocks.unpack(PartFiles.asOnePartition(run, packed(run), Block::streamBytes)), schema);
  }

  /** These rows in one partition for each part file that an output folder gets. */
  public ResultRows inParts(Run run) {
    return new ResultRows(PartFiles.asParts(run, rows), schema);
  }

  public Dataset<Row> toFrame(SparkSession spark) {
    return InternalRows.toFrame(spark, rows, schema);
  }

  private JavaRDD<Block> packed(Run run) {
    StructType columns = schema;
    return KeyBlocks.pack(run, rows.mapPartitions(each -> Tasks.iterate(packer(each, columns))));
  }

  private static Tasks.Producer<KeyBatch> packer(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection projection = UnsafeProjection.create(schema);
    var batch = new KeyBatch();
    return () -> {
      batch.clear();
      while (!batch.isFull() && rows.hasNext()) {
        PackedRows.add(projection.apply(rows.next()), batch);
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
