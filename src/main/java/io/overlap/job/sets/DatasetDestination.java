package io.overlap.job.sets;

import io.overlap.engine.Result;
import io.overlap.job.lifecycle.Job;
import io.overlap.kernel.keys.Block;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Output;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.Run;
import io.overlap.spark.rows.KeyTypes;
import io.overlap.spark.shuffle.KeyBlocks;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The executors' disks, from where the caller reads the result as a Dataset until it calls {@link
 * #release}.
 */
public final class DatasetDestination implements ResultDestination {
  private final Output form;
  private @Nullable Job job;
  private @Nullable Dataset<Row> dataset;
  private boolean isDelivered;

  /** Only the order of {@code form} applies, and whether it may replace a history's batch. */
  public DatasetDestination(Output form) {
    this.form = form;
  }

  @Override
  public boolean sorts() {
    return form.isSorted();
  }

  public boolean overwrites() {
    return form.overwrites();
  }

  public Dataset<Row> dataset() {
    return Objects.requireNonNull(dataset);
  }

  /** Releases all that the job persisted, broadcast and shuffled. */
  public void release() {
    Objects.requireNonNull(job).run().close();
  }

  /** Makes this the destination of {@code job}. */
  public DatasetDestination claim(Job job) {
    this.job = job;
    return job.add(this);
  }

  @Override
  public long stageKeys(Result result, KeySchema key) {
    Result whole = result.whole(1);
    return stageEntries(
        (sorts() ? Objects.requireNonNull(job).sortBy(key).sort(whole) : whole).keys(),
        KeyTypes.sparkSchema(key),
        ResultRows.keyDecoder(key));
  }

  @Override
  public long stageEntries(
      JavaRDD<KeyBatch> entries, StructType columns, ResultRows.Decoder decoder) {
    Run of = Objects.requireNonNull(job).run();
    JavaRDD<KeyBatch> kept =
        KeyBlocks.unpack(
            of.scratch().persistResult(KeyBlocks.pack(of, entries), Block::streamBytes));
    dataset = ResultRows.of(kept, columns, decoder).toFrame(of.session());
    return Result.sizeOf(kept);
  }

  @Override
  public void deliver() {
    isDelivered = true;
  }

  @Override
  public boolean holdsRun() {
    return isDelivered;
  }
}
