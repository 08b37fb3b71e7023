package io.overlap.job;

import io.overlap.bitmap.IntegerResult;
import io.overlap.input.Source;
import io.overlap.kernel.KeyBatch;
import io.overlap.model.Compression;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.KeySchema;
import io.overlap.output.ColumnarFiles;
import io.overlap.output.Encoded;
import io.overlap.output.Layout;
import io.overlap.output.PartFiles;
import io.overlap.output.Publication;
import io.overlap.output.Publication.Existing;
import io.overlap.output.Publication.Shape;
import io.overlap.output.Result;
import io.overlap.output.ResultRows;
import io.overlap.output.RowLines;
import io.overlap.output.StagedStream;
import io.overlap.output.TextLines;
import io.overlap.spark.KeyTypes;
import io.overlap.spark.Run;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Takes a result to where an {@link Output} says, as far as the job's staging. */
final class Destination {
  private final Job job;
  private final Run run;
  private final Output output;
  private final @Nullable Publication publication;

  /** Refuses at once a place that cannot be written. */
  Destination(Job job, Output output) throws IOException {
    this.job = job;
    this.output = output;
    run = job.run();
    publication =
        output.location().isEmpty()
            ? null
            : job.publication(
                output.location().get(),
                output.isOneFile() ? Shape.FILE : Shape.FOLDER,
                output.overwrites() ? Existing.REPLACE : Existing.REFUSE);
  }

  /** Refuses, before any work is done, a form that cannot hold such keys. */
  void checkHolds(KeySchema key) {
    OutputFormat format = Layout.of(output, KeyTypes.sparkSchema(key)).format();
    if (format.isBitmap() && !key.isInteger()) {
      throw new UsageException(
          "The %s format holds integers, and the key (%s) is not one. Add --integers to read a column as integers."
              .formatted(format, key.size() == 1 ? key.column(0) : key.names()));
    }
  }

  /** Computes distinct keys, and returns their number. */
  long stageKeys(Result result, KeySchema key) {
    Layout layout = Layout.of(output, KeyTypes.sparkSchema(key));
    return run.step(
        "Computing the result",
        () -> {
          if (output.onlyCounts()) {
            return result.count();
          }
          if (layout.format().isBitmap()) {
            RoaringFormat format = RoaringFormat.ofFileName(layout.format().suffix());
            return stage(IntegerResult.of(result).toRoaring(run, format));
          }
          JavaRDD<KeyBatch> keys = (output.isSorted() ? result.sorted(run, key) : result).keys();
          if (layout.format() == OutputFormat.TEXT && key.size() == 1) {
            boolean areLines = key.isInteger() || job.sources().stream().allMatch(this::isText);
            return stage(TextLines.encode(areLines ? keys : TextLines.checked(keys)));
          }
          return stageRows(ResultRows.ofKeys(keys, key), layout);
        });
  }

  /** Computes rows, keeping their order, and returns their number. */
  long stageRows(ResultRows rows, Layout layout) throws IOException {
    if (output.onlyCounts()) {
      return rows.rows().count();
    }
    if (layout.lines().isPresent()) {
      return stage(RowLines.encode(run, rows, layout.partitioning(), layout.lines().get()));
    }
    var files = new ColumnarFiles(run, layout.format(), output.compression());
    return stageParts(
        folder ->
            output.isOneFile()
                ? files.writeOne(rows, layout.partitioning(), folder)
                : files.write(rows, layout.partitioning(), folder));
  }

  private boolean isText(Source source) {
    return source.format().equals(Formats.TEXT)
        && job.request().inputs().stream().allMatch(input -> input.keyExpression().isEmpty());
  }

  private long stage(Encoded encoded) throws IOException {
    if (publication == null) {
      var staged = new StagedStream(run, encoded);
      OutputStream stream = output.stream().orElseThrow();
      job.afterPublishing(() -> staged.copyTo(stream));
      return staged.records();
    }
    Compression compression = output.compression().orElse(Compression.NONE);
    return stageParts(
        folder ->
            output.isOneFile()
                ? PartFiles.writeOne(run, encoded, compression, folder)
                : PartFiles.write(run, encoded, compression, folder));
  }

  private long stageParts(ToLongFunction<Path> writeInto) throws IOException {
    Publication place = Objects.requireNonNull(publication);
    if (!output.isOneFile()) {
      return writeInto.applyAsLong(place.staged());
    }
    Path folder = place.scratch("part");
    long records = writeInto.applyAsLong(folder);
    place.stageOnlyPartOf(folder);
    return records;
  }
}
