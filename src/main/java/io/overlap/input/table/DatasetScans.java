package io.overlap.input.table;

import io.overlap.input.files.BatchReader;
import io.overlap.input.files.ReadCounts;
import io.overlap.input.files.Splits;
import io.overlap.input.records.Origin;
import io.overlap.input.records.Projection;
import io.overlap.input.records.RecordScan;
import io.overlap.input.records.SparkErrors;
import io.overlap.kernel.keys.KeyArena;
import io.overlap.model.Input;
import io.overlap.model.internal.Formats;
import io.overlap.spark.Run;
import io.overlap.spark.rows.FileCuts;
import io.overlap.spark.rows.FileScans;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.PathOrder;
import io.overlap.spark.rows.StrictReads;
import io.overlap.spark.rows.TextForms;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.storage.Storage;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Makes the scans of one input that Spark reads, all in the same partitions. */
final class DatasetScans {
  private static final int ASSUMED_COMPRESSION_RATIO = 2;
  private static final double LARGEST_BELIEVABLE_BYTES = 1e17;
  private static final long ASSUMED_BYTES = 1L << 30;
  // Spark's partitions differ in size by up to a factor of two. Several together are more even.
  private static final int PARTITIONS_OF_A_SPLIT = 4;

  private final Input input;
  private final boolean isProgramsDataset;
  private final @Nullable Splits ownSplits;
  private int parallelism;
  private boolean isInPathOrder;

  /** The scans are in {@code ownSplits} if there are any, and else in Spark's partitions. */
  DatasetScans(Origin origin, @Nullable Splits ownSplits) {
    this.ownSplits = ownSplits;
    input = origin.input();
    isProgramsDataset = origin.format().equals(Formats.DATASET);
  }

  /**
   * Makes later scans follow the files' paths, unless the input is a program's Dataset, which keeps
   * its order.
   */
  void readInPathOrder() {
    isInPathOrder = !isProgramsDataset;
  }

  /** Whether any scan has been cut into splits, so that it may have been read. */
  boolean wereCut() {
    return parallelism > 0;
  }

  RecordScan of(Dataset<Row> stored, Projection projection) {
    Dataset<Row> frame = projection.sql().map(sql -> sql.apply(stored)).orElse(stored);
    boolean isPlain = planning(() -> InternalRows.isPlainScan(frame));
    double bytes = planning(() -> storedBytes(frame, isPlain));
    boolean isSized = bytes <= LARGEST_BELIEVABLE_BYTES;
    boolean followsSplits = isPlain && isSized && !isProgramsDataset;
    Map<Cutting, JavaRDD<BatchReader<InternalRow>>> made = new HashMap<>();
    return new RecordScan(
        frame.schema(),
        projection,
        isSized ? (long) (bytes * ASSUMED_COMPRESSION_RATIO) : ASSUMED_BYTES,
        isPlain && InternalRows.isDeterministic(frame),
        false,
        splits -> {
          int most = followsSplits ? Math.max(splits, Splits.FEW) : Integer.MAX_VALUE;
          return made.computeIfAbsent(
              followsSplits && ownSplits != null
                  ? new Cutting(splits, true, ownSplits)
                  : new Cutting(most, isInPathOrder, null),
              cutting -> planning(() -> checkedReaders(frame, cutting)));
        });
  }

  private record Cutting(int mostSplits, boolean isInPathOrder, @Nullable Splits own) {
    <T> JavaRDD<T> apply(JavaRDD<T> scanned) {
      if (own != null) {
        return own.recut(scanned, mostSplits);
      }
      return Partitions.coalesceInOrder(
          isInPathOrder ? PathOrder.of(scanned) : scanned, mostSplits);
    }
  }

  private static double storedBytes(Dataset<Row> frame, boolean isPlain) {
    double estimate = InternalRows.estimatedBytes(frame);
    // A partitioned table without statistics has a huge estimate, scaled by the columns that are
    // read.
    long listed =
        isPlain && estimate > LARGEST_BELIEVABLE_BYTES / 1000 ? FileCuts.scannedBytes(frame, 0) : 0;
    return listed > 0 ? Math.min((double) listed, estimate) : estimate;
  }

  private JavaRDD<BatchReader<InternalRow>> checkedReaders(Dataset<Row> frame, Cutting cutting)
      throws IOException {
    // A program's Dataset is whatever Spark computes for it.
    if (input.attachment().isEmpty()) {
      ExactColumns.check(input.location(), frame);
    }
    return StrictReads.plan(frame.sparkSession(), () -> readers(frame, cutting));
  }

  private JavaRDD<BatchReader<InternalRow>> readers(Dataset<Row> frame, Cutting cutting) {
    Input shipped = input;
    var spark = JavaSparkContext.fromSparkContext(frame.sparkSession().sparkContext());
    // Spark cuts files by the number of executors at that moment, and all scans must be cut alike.
    parallelism = parallelism > 0 ? parallelism : spark.defaultParallelism();
    QueryExecution query =
        cutting.mostSplits == Integer.MAX_VALUE
            ? frame.queryExecution()
            : FileCuts.plan(frame, (long) PARTITIONS_OF_A_SPLIT * cutting.mostSplits, parallelism);
    // A view into a batch of columns spares the copy that Spark would make of each row.
    JavaRDD<BatchReader<InternalRow>> readers =
        FileScans.batches(query.executedPlan())
            .map(
                batches ->
                    cutting
                        .apply(batches)
                        .mapPartitions(all -> reader(shipped, new BatchRows(all))))
            .orElseGet(
                () ->
                    cutting
                        .apply(query.toRdd().toJavaRDD())
                        .mapPartitions(all -> reader(shipped, all)));
    return readers.getNumPartitions() > 0
        ? readers
        : spark.parallelize(List.of(0), 1).map(none -> BatchReader.empty(new ReadCounts()));
  }

  private static Iterator<BatchReader<InternalRow>> reader(
      Input input, Iterator<InternalRow> rows) {
    return List.<BatchReader<InternalRow>>of(new Partition(input, rows, new ReadCounts()))
        .iterator();
  }

  private static final class BatchRows implements Iterator<InternalRow> {
    private final Iterator<ColumnarBatch> batches;
    private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
    private int size;
    private int index;

    BatchRows(Iterator<ColumnarBatch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean hasNext() {
      while (index == size && batches.hasNext()) {
        batch = batches.next();
        size = batch.numRows();
        index = 0;
      }
      return index < size;
    }

    @Override
    public InternalRow next() {
      return batch.getRow(index++);
    }

    void takeKeys(int field, int maxBytes, KeyArena keys) {
      ColumnVector column = batch.column(field);
      for (; index < size && keys.hasRoom() && !column.isNullAt(index); index++) {
        UTF8String key = column.getUTF8String(index);
        if (key.numBytes() == 0 || key.numBytes() > maxBytes) {
          return;
        }
        TextForms.appendString(key, keys.buffer());
        keys.endKey();
      }
    }
  }

  private <T> T planning(Run.Step<T> step) {
    return SparkErrors.opening(input, "Cannot read " + input.location(), step);
  }

  private record Partition(Input input, Iterator<InternalRow> rows, ReadCounts counts)
      implements BatchReader<InternalRow> {
    @Override
    public @Nullable InternalRow next() {
      try {
        return rows.hasNext() ? rows.next() : null;
      } catch (Exception failure) {
        Tasks.checkNotKilled();
        throw SparkErrors.reading(input, place(), failure);
      }
    }

    @Override
    public void takeKeys(int field, int maxBytes, KeyArena keys) {
      if (rows instanceof BatchRows columns) {
        columns.takeKeys(field, maxBytes, keys);
      }
    }

    @Override
    public void reject(String problem) {
      SparkErrors.reject(input, this::place, problem, counts);
    }

    private String place() {
      String file = InternalRows.currentFile();
      return file.isEmpty() ? input.location() : Storage.display(new Path(URI.create(file)));
    }
  }
}
