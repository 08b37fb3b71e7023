package io.overlap.job.sets;

import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.engine.rows.RowMarks;
import io.overlap.input.Source;
import io.overlap.input.records.Rows;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.Work;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.kernel.keys.RowBatch;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.model.internal.Quoting;
import io.overlap.output.format.CsvLines;
import io.overlap.output.format.OutputLayout;
import io.overlap.output.format.ResultRows;
import io.overlap.output.format.TextLines;
import io.overlap.spark.shuffle.Partitions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Brings the rows that a {@link RowsJob} chooses to their destinations, in the form of each. */
final class RowsWriting {
  private final Job job;
  private final RowsJob choice;
  private final List<Source> sources;
  private final Source source;

  /** Computes the rows that match, or the others, into a destination, and returns their number. */
  private interface Staging {
    long stage(RowMarks.Marked rows, boolean matching) throws IOException;
  }

  RowsWriting(Job job, RowsJob choice) {
    this.job = job;
    this.choice = choice;
    choice.prepare(job);
    sources = choice.rowSources(job);
    source = sources.get(0);
  }

  Work plan(DatasetDestination dataset) {
    dataset.claim(job);
    List<Rows> rows = choice.typedRows(job);
    StructType columns = rows.get(0).schema();
    Staging staging =
        (marked, matching) ->
            dataset.stageEntries(
                ordered(marked.batches(matching), dataset.sorts()),
                columns,
                ResultRows.packedDecoder(columns));
    return plan(rows, List.of(staging), dataset.sorts());
  }

  Work plan(List<Output> outputs) throws IOException {
    List<OutputDestination> destinations = new ArrayList<>();
    for (Output output : outputs) {
      destinations.add(OutputDestination.claim(job, output));
    }
    List<String> beside = outputs.get(0).partitionColumns();
    boolean copiesRecords =
        outputs.stream()
            .allMatch(output -> output.partitionColumns().equals(beside) && keepsFormat(output));
    Optional<List<Rows>> asWritten = copiesRecords ? rowsAsWritten(beside) : Optional.empty();
    List<Rows> rows = asWritten.orElseGet(() -> choice.typedRows(job));
    Rows first = rows.get(0);
    List<Staging> stagings = new ArrayList<>();
    for (Output output : outputs) {
      OutputDestination destination = destinations.get(stagings.size());
      OutputLayout layout =
          asWritten.isPresent() && !first.areLines()
              ? untouchedLines(output, first)
              : layout(output, first);
      stagings.add(
          (marked, matching) ->
              first.areLines()
                  ? destination.stageLines(
                      ordered(marked.batches(matching), destination.sorts()), layout)
                  : destination.stageRows(typed(marked, matching, rows, output), layout));
    }

    return plan(rows, stagings, outputs.stream().anyMatch(OutputDestination::sorts));
  }

  /** The records of each input as they are written, if all offer that and write them alike. */
  private Optional<List<Rows>> rowsAsWritten(List<String> beside) {
    List<Rows> all = new ArrayList<>();
    for (Source one : sources) {
      Optional<Rows> rows = one.rowsAsWritten(beside);
      if (rows.isEmpty()
          || !one.format().equals(source.format())
          || !Quoting.of(one.input()).equals(Quoting.of(source.input()))
          || (!all.isEmpty() && !rows.get().columns().isLaidOutLike(all.get(0).columns()))) {
        return Optional.empty();
      }
      all.add(rows.get());
    }
    return Optional.of(all);
  }

  /** The first of {@code stagings} gets the kept rows, and a second all others. */
  private Work plan(List<Rows> rows, List<Staging> stagings, boolean isSorted) {
    ExecutionPlan<RowMarks.Marked> plan = choice.plan(job, rows::get, isSorted);
    boolean keepsMarked = choice.keepsMarkedRows();
    return Work.of(
        plan,
        () -> {
          Outcome<RowMarks.Marked> outcome = plan.execute();
          RowMarks.Marked marked = outcome.result();
          long count =
              job.run().step("Writing the rows", () -> stagings.get(0).stage(marked, keepsMarked));
          Long restCount =
              stagings.size() == 1
                  ? null
                  : job.run()
                      .step(
                          "Writing the other rows",
                          () -> stagings.get(1).stage(marked, !keepsMarked));

          Figures figures = choice.conclude(job, plan, outcome, count);
          return new Findings(new ResultFigures(count, "row", restCount), figures);
        });
  }

  private ResultRows typed(
      RowMarks.Marked marked, boolean matching, List<Rows> rows, Output output) {
    StructType columns = rows.get(0).schema();
    List<JavaRDD<InternalRow>> unpacked =
        IntStream.range(0, rows.size())
            .boxed()
            .flatMap(input -> job.scans().get(input).unpackedRows(rows.get(input)).stream())
            .toList();
    // Rows that are sorted or gathered into one file outlive their reader's batch.
    boolean sorts = OutputDestination.sorts(output);
    return unpacked.size() < rows.size() || sorts || output.isOneFile()
        ? ResultRows.ofPacked(ordered(marked.batches(matching), sorts), columns)
        : new ResultRows(marked.each(Partitions.concat(unpacked), matching), columns);
  }

  private JavaRDD<KeyBatch> ordered(JavaRDD<RowBatch> rows, boolean sorts) {
    return sorts
        ? job.sortBy(KeySchema.common(sources.stream().map(Source::key).toList())).sortRows(rows)
        : rows.map(RowBatch::rows);
  }

  private boolean keepsFormat(Output output) {
    return output.onlyCounts()
        || (!output.isWrittenBySpark()
            && output.format().orElse(usualFormat(output)) == usualFormat(output));
  }

  private static OutputLayout untouchedLines(Output output, Rows lines) {
    return OutputLayout.of(output, lines.schema(), OutputFormat.JSONL)
        .withLines(new TextLines(OutputFormat.JSONL));
  }

  // Rows that stay in their own format keep its delimiter, and its lack of a header or of quoting.
  private OutputLayout layout(Output output, Rows rows) {
    OutputFormat usual = usualFormat(output);
    boolean outgrowsText = usual == OutputFormat.TEXT && rows.schema().length() > 1;
    OutputLayout layout =
        OutputLayout.of(output, rows.schema(), outgrowsText ? OutputFormat.CSV : usual);
    if (layout.format() != usual || rows.columns().delimiter().isEmpty()) {
      return layout;
    }
    var header = rows.columns().areNamed() ? CsvLines.Header.NAMES : CsvLines.Header.NONE;

    return layout.withLines(
        new CsvLines(
            usual,
            rows.columns().delimiter().get(),
            header,
            Quoting.of(source.input()),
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
