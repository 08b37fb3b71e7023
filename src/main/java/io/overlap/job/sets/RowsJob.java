package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.input.Source;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import java.util.List;
import java.util.function.IntFunction;

/** A job whose result is some of its inputs' whole rows. It chooses them by marking rows. */
public interface RowsJob {
  Request request();

  /** Called once the job's inputs are open, before anything is asked of them. */
  default void prepare(Job job) {}

  /** The inputs whose rows are chosen from. They are the job's first. */
  List<Source> rowSources(Job job);

  /** The rows of each of the {@link #rowSources}, in the same columns. */
  List<Rows> typedRows(Job job);

  /**
   * {@code rows} gives those of an input by its index, and is asked only if the plan is executed.
   * They come with their keys if {@code needsKeys}.
   */
  ExecutionPlan<RowMarks.Marked> plan(Job job, IntFunction<Rows> rows, boolean needsKeys);

  /** Whether the result is the rows that the plan marks, or all others. */
  boolean keepsMarkedRows();

  /** Checks a result of {@code count} rows, warns of what is doubtful, and gives its figures. */
  Figures conclude(Job job, ExecutionPlan<?> plan, Outcome<?> outcome, long count);

  /** What to do for a bitmap of the keys, as a sentence. */
  String wayToBitmap();

  /** Writes the kept rows to the first output and, if there is a second, all others to that. */
  default Report write(List<Output> outputs) {
    Request writing = request();
    for (Output output : outputs) {
      if (output.format().filter(Formats::isBitmap).isPresent()) {
        throw new UsageException("A bitmap holds keys, not rows. " + wayToBitmap());
      }
      writing = writing.writing(output);
    }
    return Lifecycle.run(writing, job -> new RowsWriting(job, this).plan(outputs));
  }

  default Report write(DatasetDestination dataset) {
    return Lifecycle.run(request(), job -> new RowsWriting(job, this).plan(dataset));
  }

  default Plan explain(Output output) {
    return Explanation.of(
        request(),
        output,
        job -> {
          prepare(job);
          return plan(job, input -> job.sources().get(input).rows(), true);
        },
        job -> rowSources(job).stream().mapToLong(Source::estimatedRowBytes).sum());
  }
}
