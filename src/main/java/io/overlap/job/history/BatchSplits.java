package io.overlap.job.history;

import io.overlap.engine.Layout;
import io.overlap.input.files.BatchReader;
import io.overlap.input.files.Splits;
import io.overlap.input.records.KeySource;
import io.overlap.input.text.StoredLines;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.ValueBatch;
import io.overlap.model.internal.Formats;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.Partitions;
import io.overlap.spark.storage.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.api.java.JavaRDD;

/** The keys of a history, in splits that each lie within one batch. */
final class BatchSplits implements KeySource {
  // About how much larger keys are as lines than in Parquet.
  private static final int PARQUET_EXPANSION = 2;

  private final Run run;
  private final boolean isText;
  private final long estimatedBytes;
  private final List<String> batches = new ArrayList<>();
  private final JavaRDD<BatchReader<KeyBatch>> readers;

  BatchSplits(Job job, History history, BatchRecord form) {
    run = job.run();
    isText = form.format().equals(Formats.TEXT);
    estimatedBytes = history.batches().values().stream().mapToLong(b -> bytesOf(b.parts())).sum();
    run.expectInput(estimatedBytes + job.sources().get(0).estimatedBytes());
    long splitBytes = Layout.splitBytes(estimatedBytes, run.capacity(), job.planner().tuning());
    List<JavaRDD<BatchReader<KeyBatch>>> all = new ArrayList<>();
    history
        .batches()
        .forEach(
            (name, batch) -> {
              int wanted = Math.toIntExact(bytesOf(batch.parts()) / splitBytes + 1);
              JavaRDD<BatchReader<KeyBatch>> own = readers(batch.parts(), wanted);
              batches.addAll(Collections.nCopies(own.getNumPartitions(), name));
              all.add(own);
            });
    readers = all.isEmpty() ? readers(List.of(), 1) : Partitions.concat(all);
  }

  /** The batch of each split. A history with no batch has one empty split, which is left out. */
  List<String> batches() {
    return batches;
  }

  @Override
  public long estimatedBytes() {
    return estimatedBytes;
  }

  @Override
  public boolean hasIntegerKeys() {
    return false;
  }

  @Override
  public JavaRDD<BatchReader<ValueBatch>> valueReaders(int splits) {
    throw new IllegalStateException("A history is read as keys only");
  }

  @Override
  public JavaRDD<BatchReader<KeyBatch>> keyReaders(int splits) {
    return readers;
  }

  private long bytesOf(List<FileStatus> parts) {
    return Splits.estimatedBytes(parts) * (isText ? 1 : PARQUET_EXPANSION);
  }

  private JavaRDD<BatchReader<KeyBatch>> readers(List<FileStatus> parts, int splits) {
    Storage storage = run.storage();
    return isText
        ? new StoredLines(run, parts).keyReaders(splits)
        : new Splits(run, parts, Splits.Cut.ANYWHERE)
            .readers(splits, (piece, counts) -> new StoredParquet(storage, piece, counts));
  }
}
