package io.overlap.input.records;

import io.overlap.input.files.InputFiles;
import io.overlap.input.files.Listing;
import io.overlap.input.files.TableFormat;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import io.overlap.spark.rows.InternalRows;
import io.overlap.spark.storage.Storage;
import java.io.File;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;

/**
 * An input whose format and files are known, but which is yet to be opened.
 *
 * @param files empty if it is not files, or if only its data source can tell which they are
 */
public record Origin(
    Run run, ReadSettings settings, Input input, String format, Optional<InputFiles> files) {
  private static final Set<String> READ_BY_SPARK = Set.of(Formats.PARQUET, Formats.ORC);

  public static Origin of(Run run, Listing listing, ReadSettings settings, Input input) {
    Object attachment = input.attachment().orElse(null);
    if (attachment instanceof InputFiles listed) {
      return new Origin(run, settings, input, input.format().orElseThrow(), Optional.of(listed));
    }
    if (attachment != null && !(attachment instanceof File)) {
      return new Origin(run, settings, input, Formats.DATASET, Optional.empty());
    }
    String location = attachment instanceof File copy ? "file:" + copy : input.location();
    boolean isPath = input.format().map(named -> isPathOf(run, named)).orElse(true);
    Optional<TableFormat> table = isPath ? InputFiles.tableAt(listing, location) : Optional.empty();
    if (table.isPresent() && table.get() != TableFormat.STREAMING_SINK) {
      String source = table.get().source();
      if (!input.format().orElse(source).equals(source) || !hasSource(run, source)) {
        throw table.get().refusal(location, "is", run.storage().resolve(location));
      }
      return new Origin(run, settings, input, source, Optional.empty());
    }

    if (input.format().isPresent() && !isInFiles(run, input.format().get())) {
      return new Origin(run, settings, input, input.format().get(), Optional.empty());
    }
    InputFiles files = InputFiles.list(listing, location);
    String format = input.format().orElseGet(() -> formatOfAll(input, files.files()));
    if (format.equals(Formats.AVRO) && !hasSource(run, format)) {
      throw withoutSource(format);
    }
    return new Origin(run, settings, input, format, Optional.of(files));
  }

  /** A copy that reads these files with the options of {@code other}. */
  public Origin withInput(Input other) {
    return new Origin(run, settings, other, format, files);
  }

  /** The input's data files, or none if it is not made of files. */
  public List<FileStatus> dataFiles() {
    return files.map(InputFiles::files).orElse(List.of());
  }

  public boolean isCsv() {
    return format.equals(Formats.CSV) || format.equals(Formats.TSV);
  }

  /** Whether one of Spark's data sources reads it, rather than a reader of Overlap's own. */
  public boolean isReadBySpark() {
    return READ_BY_SPARK.contains(format) || !Formats.isFileFormat(format);
  }

  /** Whether an input of this format is a path that Overlap should look at before a source does. */
  private static boolean isPathOf(Run run, String format) {
    return !format.equals(Formats.TABLE)
        && (Formats.isFileFormat(format) || !hasSource(run, format) || isInFiles(run, format));
  }

  private static boolean isInFiles(Run run, String format) {
    if (Formats.isFileFormat(format) || format.equals(Formats.TABLE)) {
      return Formats.isFileFormat(format);
    }
    if (!hasSource(run, format)) {
      throw withoutSource(format);
    }
    return InternalRows.readsFiles(run.session(), format);
  }

  private static boolean hasSource(Run run, String format) {
    return InternalRows.hasSource(run.session(), format);
  }

  private static UsageException withoutSource(String format) {
    if (format.equals(Formats.AVRO)) {
      return new UsageException(
          ("--format avro needs Spark's Avro source, org.apache.spark:spark-avro_%s:%s. Give its jar"
                  + " to --jars, or its name to --packages.")
              .formatted(
                  scala.util.Properties.versionNumberString().substring(0, 4),
                  org.apache.spark.package$.MODULE$.SPARK_VERSION()));
    }
    return new UsageException(
        ("Unknown --format %s. Give text, csv, tsv, jsonl, parquet, orc, u32le, i64le, roaring,"
                + " roaring64, table, or the name of a Spark data source whose jar is in --jars.")
            .formatted(Printable.excerpt(format)));
  }

  private static String formatOfAll(Input input, List<FileStatus> files) {
    String format = files.isEmpty() ? Formats.TEXT : formatOf(files.get(0));
    for (FileStatus file : files) {
      if (!formatOf(file).equals(format)) {
        throw new UsageException(
            ("%s mixes formats: %s is %s, and %s is %s. Choose the files with a quoted glob, or"
                    + " read them all one way with --format.")
                .formatted(
                    input.location(),
                    files.get(0).getPath().getName(),
                    format,
                    file.getPath().getName(),
                    formatOf(file)));
      }
    }
    return format;
  }

  private static String formatOf(FileStatus file) {
    String name = file.getPath().getName();
    // Read as text, these would draw advice about encodings, which gives nonsense for keys.
    if (name.matches("(?i).*\\.(xls[xmb]?|ods)")) {
      throw new UsageException(
          "%s is named as a spreadsheet. Save it as CSV, or give --format if it is text already."
              .formatted(Storage.display(file.getPath())));
    }
    if (name.matches("(?i).*\\.bloom|part-\\d+\\.pages")) {
      throw new UsageException(
          "%s is named as a Bloom filter, which holds no keys. Test keys against it with: overlap bloom query FILTER INPUT"
              .formatted(Storage.display(file.getPath())));
    }
    return Formats.ofFile(name).orElse(Formats.TEXT);
  }
}
