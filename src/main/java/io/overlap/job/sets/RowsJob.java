package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.input.Source;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.InputFindings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.model.internal.Quoting;
import io.overlap.output.format.CsvLines;
import io.overlap.output.format.OutputLayout;
import io.overlap.output.format.ResultRows;
import io.overlap.output.format.TextLines;
import io.overlap.spark.task.Tasks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

/** The job of {@code --rows}: whole rows of the first input instead of distinct keys. */
public final class RowsJob {
  private final Job job;
  private final Source source;

  /** Computes the rows that match, or the others, into a destination, and returns their number. */
  private interface Staging {
    long stage(RowMarks.Marked rows, boolean matching) throws IOException;
  }

  private RowsJob(Job job) {
    this.job = job;
    source = job.sources().get(0);
  }

  /** Writes the kept rows to the first output and, if there is a second, all others to that. */
  public static Report write(Request request, Selection selection, List<Output> outputs) {
    Request writing = request;
    for (Output output : outputs) {
      if (output.format().filter(Formats::isBitmap).isPresent()) {
        throw new UsageException("A bitmap holds keys, not rows. Leave out --rows.");
      }
      writing = writing.writing(output);
    }
    return Lifecycle.run(writing, job -> new RowsJob(job).plan(selection, outputs));
  }

  public static Report write(Request request, Selection selection, DatasetDestination dataset) {
    return Lifecycle.run(
        request,
        job -> {
          job.add(dataset);
          Source.Rows rows = job.sources().get(0).rows();
          Staging staging =
              (marked, matching) ->
                  dataset.stage(
                      job.run(),
                      marked.batches(matching).map(RowBatch::rows),
                      packed -> ResultRows.ofPacked(packed, rows.schema()));
          return new RowsJob(job).plan(selection, rows, List.of(staging), false);
        });
  }

  private Work plan(Selection selection, List<Output> outputs) throws IOException {
    List<OutputDestination> destinations = new ArrayList<>();
    for (Output output : outputs) {
      destinations.add(OutputDestination.claim(job, output));
    }
    Optional<Source.Rows> copied =
        outputs.stream().allMatch(this::takesRecords) ? source.lines() : Optional.empty();
    List<String> partitionColumns = outputs.get(0).partitionColumns();
    Optional<Source.Rows> json =
        copied.isEmpty()
                && outputs.stream()
                    .allMatch(
                        output ->
                            output.partitionColumns().equals(partitionColumns)
                                && keepsFormat(output))
            ? source.jsonLines(partitionColumns)
            : Optional.empty();
    Source.Rows rows = copied.or(() -> json).orElseGet(source::rows);
    List<Staging> stagings = new ArrayList<>();
    for (Output output : outputs) {
      OutputDestination destination = destinations.get(stagings.size());
      OutputLayout layout = json.isPresent() ? untouchedLines(output, rows) : layout(output, rows);
      stagings.add(
          (marked, matching) ->
              copied.isPresent()
                  ? destination.stageLines(ordered(marked.batches(matching), output), layout)
                  : destination.stageRows(typed(marked, matching, rows, output), layout));
    }

    return plan(selection, rows, stagings, outputs.stream().anyMatch(OutputDestination::sorts));
  }

  /** The first of {@code stagings} gets the kept rows, and a second all others. */
  private Work plan(
      Selection selection, Source.Rows rows, List<Staging> stagings, boolean isSorted) {
    var question = new Question(job, selection);
    ExecutionPlan<RowMarks.Marked> plan = question.planRows(() -> rows, isSorted);
    boolean subtracts = selection.kind() == Selection.Kind.SUBTRACT;
    return Work.of(
        plan,
        () -> {
          Outcome<RowMarks.Marked> outcome = plan.execute();
          RowMarks.Marked marked = outcome.result();
          long count =
              job.run().step("Writing the rows", () -> stagings.get(0).stage(marked, !subtracts));
          Long restCount =
              stagings.size() == 1
                  ? null
                  : job.run()
                      .step(
                          "Writing the other rows", () -> stagings.get(1).stage(marked, subtracts));

          Figures figures = question.conclude(plan, outcome);
          long missing = subtracts ? InputFindings.keylessRows(job.scans().get(0)) : 0;
          SpellingHints.warn(job, selection, count - missing);
          if (missing > 0) {
            job.run()
                .warn(
                    "Kept %s of %s whose key is missing, as a missing key matches nothing."
                        .formatted(Printable.counted(missing, "row"), source.name()));
          }
          return new Findings(new ResultFigures(count, "row", restCount), figures);
        });
  }

  private ResultRows typed(
      RowMarks.Marked marked, boolean matching, Source.Rows rows, Output output) {
    // Rows that are sorted or gathered into one file outlive their reader's batch, so they are
    // packed.
    if (rows.sparksOwn().isEmpty() || OutputDestination.sorts(output) || output.isOneFile()) {
      return ResultRows.ofPacked(ordered(marked.batches(matching), output), rows.schema());
    }
    return new ResultRows(
        marked.each(
            rows.sparksOwn().get().flatMap(reader -> Tasks.iterate(reader::next)), matching),
        rows.schema());
  }

  private JavaRDD<KeyBatch> ordered(JavaRDD<RowBatch> rows, Output output) {
    return OutputDestination.sorts(output)
        ? job.sortBy(source.key()).sortRows(rows)
        : rows.map(RowBatch::rows);
  }

  /** Whether the records can be copied to {@code output} as they are. */
  private boolean takesRecords(Output output) {
    return output.partitionColumns().isEmpty() && keepsFormat(output);
  }

  private boolean keepsFormat(Output output) {
    return output.onlyCounts()
        || (!output.isWrittenBySpark()
            && output.format().orElse(usualFormat(output)) == usualFormat(output));
  }

  private static OutputLayout untouchedLines(Output output, Source.Rows lines) {
    return OutputLayout.of(output, lines.schema(), OutputFormat.JSONL)
        .withLines(new TextLines(OutputFormat.JSONL));
  }

  // Rows that stay in their own format keep its delimiter, and its lack of a header or of quoting.
  private OutputLayout layout(Output output, Source.Rows rows) {
    OutputFormat usual = usualFormat(output);
    boolean outgrowsText = usual == OutputFormat.TEXT && rows.schema().length() > 1;
    OutputLayout layout =
        OutputLayout.of(output, rows.schema(), outgrowsText ? OutputFormat.CSV : usual);
    if (layout.format() != usual || rows.columns().delimiter().isEmpty()) {
      return layout;
    }
    var header = rows.columns().areNamed() ? CsvLines.Header.NAMES : CsvLines.Header.NONE;
    Quoting quoting = Quoting.of(job.request().inputs().get(0));

    return layout.withLines(
        new CsvLines(
            usual,
            rows.columns().delimiter().get(),
            header,
            quoting,
            rows.columns().headerCells()));
  }

  /** The first input's format, or the nearest to it that can go to {@code output}. */
  private OutputFormat usualFormat(Output output) {
    boolean takesColumnar = output.location().isPresent() && !output.isOneFile();
    return switch (source.format()) {
      case Formats.TEXT, Formats.U32LE, Formats.I64LE, Formats.ROARING, Formats.ROARING64 ->
          OutputFormat.TEXT;
      case Formats.CSV -> OutputFormat.CSV;
      case Formats.TSV -> OutputFormat.TSV;
      case Formats.JSONL -> OutputFormat.JSONL;
      case Formats.ORC -> takesColumnar ? OutputFormat.ORC : OutputFormat.CSV;
      default -> takesColumnar ? OutputFormat.PARQUET : OutputFormat.CSV;
    };
  }
}
