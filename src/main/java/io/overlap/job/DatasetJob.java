package io.overlap.job;

import io.overlap.input.Rows;
import io.overlap.job.RowChoice.Readings;
import io.overlap.kernel.Block;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.Report;
import io.overlap.model.Report.ResultFigures;
import io.overlap.output.ResultRows;
import io.overlap.spark.KeyBlocks;
import io.overlap.spark.Run;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** A job whose result stays on the executors' disks, as a Dataset for the caller. */
public final class DatasetJob {
  private @Nullable Dataset<Row> dataset;
  private @Nullable Run run;

  /**
   * A finished job.
   *
   * @param run what Spark holds for it, which the caller must close
   */
  public record Outcome(Dataset<Row> dataset, Report report, Run run) {}

  private DatasetJob() {}

  public static Outcome keys(Request request, Selection selection) {
    var pending = new DatasetJob();
    return pending.complete(
        request,
        job -> {
          JavaRDD<Block> blocks = keep(job, Method.choose(job).answer(job, selection).keys());
          job.report().result = ResultFigures.ofKeys(count(job, blocks));
          pending.handOver(job, ResultRows.ofKeys(KeyBlocks.unpack(blocks), job.key()));
        });
  }

  public static Outcome rows(Request request, Selection selection) {
    var pending = new DatasetJob();
    return pending.complete(
        request,
        job -> {
          Rows rows = job.sources().get(0).rows();
          var choice = new RowChoice(job, selection, rows, Readings.ONE);
          JavaRDD<Block> blocks = keep(job, choice.kept().map(RowBatch::rows));
          job.report().result = new ResultFigures(count(job, blocks), "row", null);
          pending.handOver(job, ResultRows.ofPacked(KeyBlocks.unpack(blocks), rows.schema()));
        });
  }

  private Outcome complete(Request request, Pipeline.Body body) {
    Report report = Pipeline.run(request, body);
    return new Outcome(Objects.requireNonNull(dataset), report, Objects.requireNonNull(run));
  }

  private void handOver(Job job, ResultRows result) {
    dataset = result.toFrame(job.run().session());
    run = job.handOverRun();
  }

  // Once the job is over, nothing checks that its inputs still read the same. So a lost part of the
  // result is never computed again: the caller's query fails instead.
  private static JavaRDD<Block> keep(Job job, JavaRDD<KeyBatch> entries) {
    return job.run().checkpoint(KeyBlocks.pack(job.run(), entries));
  }

  private static long count(Job job, JavaRDD<Block> blocks) {
    return job.run()
        .step(
            "Computing the result",
            () -> KeyBlocks.unpack(blocks).map(batch -> (long) batch.size()).fold(0L, Long::sum));
  }
}
