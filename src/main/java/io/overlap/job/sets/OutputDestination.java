package io.overlap.job.sets;

import io.overlap.engine.Result;
import io.overlap.engine.bitmap.IntegerResult;
import io.overlap.engine.bitmap.ValueSort;
import io.overlap.input.Source;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.PathDestination;
import io.overlap.job.lifecycle.TableDestination;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.Compression;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.format.ColumnarFiles;
import io.overlap.output.format.EncodedResult;
import io.overlap.output.format.LineFormat;
import io.overlap.output.format.OutputLayout;
import io.overlap.output.format.PartFiles;
import io.overlap.output.format.ResultRows;
import io.overlap.output.format.RoaringFile;
import io.overlap.output.format.RowLines;
import io.overlap.output.format.StagedStream;
import io.overlap.output.format.TextLines;
import io.overlap.output.publish.Publication;
import io.overlap.output.publish.Publication.Shape;
import io.overlap.spark.ResultNeeds;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.rows.KeyTypes;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Where an {@link Output} says: a file, a folder, a table, a stream, or nowhere but the count. */
public final class OutputDestination implements ResultDestination {
  private static final Set<String> NEED_A_CATALOG = Set.of("hive", "iceberg", Formats.JDBC);

  private final Job job;
  private final Run run;
  private final Output output;
  private final @Nullable Publication publication;
  private final @Nullable TableDestination table;
  private @Nullable StagedStream toPrint;
  private int nextPart;

  private OutputDestination(Job job, Output output) throws IOException {
    this.job = job;
    this.output = output;
    run = job.run();
    table = isTable() ? TableDestination.claim(job, output) : null;
    Shape shape = output.isOneFile() ? Shape.FILE : Shape.FOLDER;
    publication =
        table != null || output.location().isEmpty()
            ? null
            : PathDestination.claim(job, output.location().get(), shape, output.overwrites());
  }

  /** Refuses at once a place that cannot be written. */
  public static OutputDestination claim(Job job, Output output) throws IOException {
    return job.add(new OutputDestination(job, output));
  }

  static boolean sorts(Output output) {
    return output.isSorted() && !output.onlyCounts();
  }

  @Override
  public boolean sorts() {
    return sorts(output);
  }

  @Override
  public boolean onlyCounts() {
    return output.onlyCounts();
  }

  /** Where a file or folder is staged. */
  public Publication publication() {
    return Objects.requireNonNull(publication);
  }

  @Override
  public void checkHolds(StructType columns) {
    OutputFormat format = OutputLayout.of(output, columns).format();
    if (Formats.isBitmap(format)) {
      throw new UsageException(
          "The %s format holds a set of integers, and the result has the columns %s."
              .formatted(format, String.join(", ", columns.fieldNames())));
    }
    if (table != null) {
      table.checkHolds(columns);
    }
  }

  @Override
  public void checkHolds(KeySchema key) {
    OutputFormat format = OutputLayout.of(output, KeyTypes.sparkSchema(key)).format();
    if (Formats.isBitmap(format) && !key.isInteger()) {
      throw new UsageException(
          "The %s format holds integers, and the key (%s) is not one. Add --integers to read a column as integers."
              .formatted(format, key.size() == 1 ? key.column(0) : key.names()));
    }
    if (table != null) {
      table.checkHolds(KeyTypes.sparkSchema(key));
    }
  }

  @Override
  public long stageEntries(
      JavaRDD<KeyBatch> entries, StructType columns, ResultRows.Decoder decoder)
      throws IOException {
    return output.onlyCounts()
        ? Result.sizeOf(entries)
        : stageRows(ResultRows.of(entries, columns, decoder), OutputLayout.of(output, columns));
  }

  @Override
  public long stage(Result result, Result.Stager stager) throws IOException {
    boolean isFolder =
        publication != null
            && !output.isOneFile()
            && output.format().filter(Formats::isBitmap).isEmpty();
    return output.onlyCounts() || (isFolder && !output.isSorted())
        ? result.stageEach(stager)
        : stager.stage(result.whole(ResultNeeds.of(output).waitingCopies()));
  }

  @Override
  public long stageKeys(Result result, KeySchema key) throws IOException {
    return stage(result, part -> stagePart(part, key));
  }

  private long stagePart(Result result, KeySchema key) throws IOException {
    OutputLayout layout = OutputLayout.of(output, KeyTypes.sparkSchema(key));
    if (output.onlyCounts()) {
      return result.count();
    }
    if (Formats.isBitmap(layout.format())) {
      IntegerResult values = IntegerResult.of(result).sorted(run, ValueSort.Order.UNSIGNED);
      return stage(
          RoaringFile.encode(
              run, values.values(), RoaringFormat.ofFileName(layout.format().suffix())));
    }
    JavaRDD<KeyBatch> keys = (output.isSorted() ? job.sortBy(key).sort(result) : result).keys();
    if (layout.format() == OutputFormat.TEXT && key.size() == 1) {
      boolean areLines = key.isInteger() || job.sources().stream().allMatch(this::isText);
      return stage(TextLines.encode(areLines ? keys : TextLines.checked(keys)));
    }
    return stageRows(ResultRows.ofKeys(keys, key), layout);
  }

  /** Computes rows, keeping their order, and returns their number. */
  public long stageRows(ResultRows rows, OutputLayout layout) throws IOException {
    if (output.onlyCounts()) {
      return rows.rows().count();
    }
    if (table != null) {
      return table.stage(rows, layout.partitioning().folderColumns());
    }
    if (layout.lines().isPresent()) {
      return stage(RowLines.encode(run, rows, layout.partitioning(), layout.lines().get()));
    }
    String format = output.dataSource().orElse(layout.format().toString());
    var files = new ColumnarFiles(run, format, output.compression());
    return stageParts(
        folder ->
            output.isOneFile()
                ? files.writeOne(rows, layout.partitioning(), folder)
                : files.write(rows, layout.partitioning(), folder));
  }

  /**
   * Computes records that are already in the format of {@code layout}, and returns their number.
   */
  long stageLines(JavaRDD<KeyBatch> lines, OutputLayout layout) throws IOException {
    if (output.onlyCounts()) {
      return Result.sizeOf(lines);
    }
    LineFormat format = layout.lines().orElseThrow();
    return stage(
        new EncodedResult(
            TextLines.encode(lines).chunks(),
            format.header(layout.partitioning().fileColumns()),
            format.suffix()));
  }

  @Override
  public void deliver() throws IOException {
    if (toPrint != null) {
      toPrint.copyTo(output.stream().orElseThrow());
    }
  }

  /** A data source that writes plain files is staged as any folder is. Others commit themselves. */
  private boolean isTable() {
    Optional<String> source = output.dataSource();
    if (source.isPresent() && !InternalRows.hasSource(run.session(), source.get())) {
      throw Formats.unknownOutput(
          source.get(), "Give that source's jar to --jars, or its name to --packages.");
    }
    if (output.table().isPresent() || source.isEmpty()) {
      return output.table().isPresent();
    }
    if (NEED_A_CATALOG.contains(source.get())) {
      throw new UsageException(
          "A table of %s is written through its catalog. Name it with --output-table, in place of -o."
              .formatted(source.get()));
    }
    return !InternalRows.readsFiles(run.session(), source.get());
  }

  private boolean isText(Source source) {
    return source.format().equals(Formats.TEXT)
        && job.request().inputs().stream().allMatch(input -> input.keyExpression().isEmpty());
  }

  private long stage(EncodedResult encoded) throws IOException {
    if (publication == null) {
      toPrint = new StagedStream(run, encoded);
      return toPrint.records();
    }
    Compression compression = output.compression().orElse(Compression.NONE);
    int firstPart = nextPart;
    nextPart += PartFiles.countOfParts(run, encoded);
    return stageParts(
        folder ->
            output.isOneFile()
                ? PartFiles.writeOne(run, encoded, compression, folder)
                : PartFiles.write(run, encoded, compression, folder, firstPart));
  }

  private long stageParts(ToLongFunction<Path> writeInto) throws IOException {
    Publication place = publication();
    if (!output.isOneFile()) {
      return writeInto.applyAsLong(place.staged());
    }
    Path folder = place.scratch("part");
    long records = writeInto.applyAsLong(folder);
    place.stageOnlyPartOf(folder);
    return records;
  }
}
