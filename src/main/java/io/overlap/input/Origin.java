package io.overlap.input;

import io.overlap.model.Input;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Formats;
import io.overlap.model.internal.Printable;
import io.overlap.spark.InternalRows;
import io.overlap.spark.Run;
import io.overlap.spark.Storage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;

/** An input whose format and files are known, but which is yet to be opened. */
public record Origin(
    Run run, ReadSettings settings, Input input, String format, Optional<InputFiles> files) {
  private static final Set<String> READ_BY_SPARK = Set.of(Formats.PARQUET, Formats.ORC);

  static Origin of(Run run, ReadSettings settings, Input input) {
    if (input.attachment().isPresent()) {
      return new Origin(run, settings, input, Formats.DATASET, Optional.empty());
    }
    Optional<String> named = input.format();
    if (named.isPresent() && !isInFiles(run, named.get())) {
      return new Origin(run, settings, input, named.get(), Optional.empty());
    }
    InputFiles files = InputFiles.list(run.storage(), input.location());
    String format = named.orElseGet(() -> formatOfAll(input, files.files()));
    return new Origin(run, settings, input, format, Optional.of(files));
  }

  /** Its data files; none if it is not made of files. */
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

  private static boolean isInFiles(Run run, String format) {
    if (Formats.isFileFormat(format) || format.equals(Formats.TABLE)) {
      return Formats.isFileFormat(format);
    }
    try {
      return InternalRows.readsFiles(run.session(), format);
    } catch (Exception unknown) {
      throw new UsageException(
          ("Unknown --format %s. Give text, csv, tsv, jsonl, parquet, orc, u32le, i64le, roaring,"
                  + " roaring64, table, or the name of a Spark data source on the class path.")
              .formatted(Printable.excerpt(format)),
          unknown);
    }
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
