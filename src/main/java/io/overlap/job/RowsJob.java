package io.overlap.job;

import io.overlap.input.Rows;
import io.overlap.input.Source;
import io.overlap.job.RowChoice.Readings;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.Selection;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report;
import io.overlap.model.Report.ResultFigures;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Quoting;
import io.overlap.output.CsvLines;
import io.overlap.output.KeySort;
import io.overlap.output.Layout;
import io.overlap.output.ResultRows;
import io.overlap.output.TextLines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;

/** The job of {@code --rows}: whole rows of the first input instead of distinct keys. */
public final class RowsJob {
  private final Job job;
  private final Source source;
  private final List<Output> outputs;

  private RowsJob(Job job, List<Output> outputs) {
    this.job = job;
    this.outputs = outputs;
    source = job.sources().get(0);
  }

  /** Writes the kept rows to the first output and, if there is a second, all others to that. */
  public static Report write(Request request, Selection selection, List<Output> outputs) {
    Request writing = request;
    for (Output output : outputs) {
      if (output.format().filter(OutputFormat::isBitmap).isPresent()) {
        throw new UsageException("A bitmap holds keys, not rows. Leave out --rows.");
      }
      writing = writing.writing(output);
    }
    return Pipeline.run(writing, job -> new RowsJob(job, outputs).stage(selection));
  }

  private void stage(Selection selection) throws IOException {
    List<Destination> destinations = new ArrayList<>();
    for (Output output : outputs) {
      destinations.add(new Destination(job, output));
    }
    Optional<Rows> lines =
        outputs.stream().allMatch(this::takesJsonLines)
            ? source.jsonLines(outputs.get(0).partitionColumns())
            : Optional.empty();
    Rows rows = lines.orElseGet(source::rows);
    List<Layout> layouts =
        outputs.stream()
            .map(output -> lines.isPresent() ? untouchedLines(output, rows) : layout(output, rows))
            .toList();
    var choice =
        new RowChoice(job, selection, rows, outputs.size() > 1 ? Readings.SEVERAL : Readings.ONE);
    long[] counts = new long[outputs.size()];
    for (int i = 0; i < counts.length; i++) {
      int at = i;
      counts[i] =
          job.run()
              .step(
                  i == 0 ? "Writing the rows" : "Writing the other rows",
                  () -> {
                    JavaRDD<RowBatch> chosen = at == 0 ? choice.kept() : choice.rest();
                    var result =
                        ResultRows.ofPacked(ordered(chosen, outputs.get(at)), rows.schema());
                    return destinations.get(at).stageRows(result, layouts.get(at));
                  });
    }
    job.report().result = new ResultFigures(counts[0], "row", counts.length > 1 ? counts[1] : null);
    SpellingHints.warnOfRows(job, selection, counts[0]);
  }

  private JavaRDD<KeyBatch> ordered(JavaRDD<RowBatch> rows, Output output) {
    return output.isSorted() && !output.onlyCounts()
        ? KeySort.sortRows(job.run(), rows, source.key())
        : rows.map(RowBatch::rows);
  }

  private boolean takesJsonLines(Output output) {
    return output.partitionColumns().equals(outputs.get(0).partitionColumns())
        && (output.onlyCounts()
            || output.format().orElse(usualFormat(output)) == OutputFormat.JSONL);
  }

  private static Layout untouchedLines(Output output, Rows lines) {
    return Layout.of(output, lines.schema(), OutputFormat.JSONL)
        .withLines(new TextLines(OutputFormat.JSONL));
  }

  // Rows that stay in their own format keep its delimiter, and its lack of a header or of quoting.
  private Layout layout(Output output, Rows rows) {
    OutputFormat usual = usualFormat(output);
    boolean outgrowsText = usual == OutputFormat.TEXT && rows.schema().length() > 1;
    Layout layout = Layout.of(output, rows.schema(), outgrowsText ? OutputFormat.CSV : usual);
    if (layout.format() != usual || rows.delimiter().isEmpty()) {
      return layout;
    }
    var header = rows.hasColumnNames() ? CsvLines.Header.NAMES : CsvLines.Header.NONE;
    Quoting quoting = Quoting.of(job.request().inputs().get(0));

    return layout.withLines(
        new CsvLines(usual, rows.delimiter().get(), header, quoting, rows.headerCells()));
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
