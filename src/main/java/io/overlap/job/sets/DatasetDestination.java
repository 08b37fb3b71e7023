package io.overlap.job.sets;

import io.overlap.job.lifecycle.Destination;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.output.format.ResultRows;
import io.overlap.spark.Run;
import io.overlap.spark.shuffle.KeyBlocks;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The executors' disks, from where the caller reads the result as a Dataset until it calls {@link
 * #release}.
 */
public final class DatasetDestination implements Destination {
  private @Nullable Run run;
  private @Nullable Dataset<Row> dataset;
  private boolean isDelivered;

  public Dataset<Row> dataset() {
    return Objects.requireNonNull(dataset);
  }

  /** Releases all that the job persisted, broadcast and shuffled. */
  public void release() {
    Objects.requireNonNull(run).close();
  }

  /**
   * Computes keys or packed rows, and returns their number. Once the job is over, nothing checks
   * that its inputs still read the same. So a lost partition is never computed again: the caller's
   * query fails instead.
   */
  long stage(Run of, JavaRDD<KeyBatch> entries, Function<JavaRDD<KeyBatch>, ResultRows> decode) {
    JavaRDD<KeyBatch> kept = KeyBlocks.unpack(of.checkpoint(KeyBlocks.pack(of, entries)));
    run = of;
    dataset = decode.apply(kept).toFrame(of.session());
    return kept.map(batch -> (long) batch.size()).fold(0L, Long::sum);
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
