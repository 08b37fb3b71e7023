package io.overlap.cli;

import io.overlap.model.Compression;
import io.overlap.model.Output;
import io.overlap.model.OutputFormat;
import io.overlap.model.Report;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a result goes, and in what form. */
final class OutputOptions {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "PATH",
      description =
          "A folder of parts, or one file if the name has a format's suffix. Default: stdout.")
  @Nullable String location;

  @Option(names = "--count", description = "Print only the size of the result.")
  boolean count;

  @Option(names = "--sort", description = "Order text by its bytes, and integers by value.")
  boolean sort;

  @Option(
      names = "--output-format",
      paramLabel = "FORMAT",
      description = "${COMPLETION-CANDIDATES}. Default: by the name, or what suits the result.")
  @Nullable OutputFormat format;

  @Option(names = "--compression", paramLabel = "CODEC", description = "none, gzip, bzip2 or zstd.")
  @Nullable Compression compression;

  @Option(
      names = "--partition-by",
      paramLabel = "COL",
      split = ",",
      description = "Write the result into COL=value folders.")
  List<String> partitionColumns = new ArrayList<>();

  @Option(
      names = "--overwrite",
      description = "Replace an earlier output, once the new one is whole.")
  boolean overwrite;

  Output output(Console console) {
    Output output;
    if (location != null) {
      output = Output.to(location);
    } else {
      output = count ? Output.countOnly() : Output.to(console.out());
    }
    output = format == null ? output : output.withFormat(format);
    output = compression == null ? output : output.withCompression(compression);
    output = output.withPartitionColumns(partitionColumns);
    output = sort ? output.withSorting() : output;
    return overwrite ? output.withOverwrite() : output;
  }

  /** Prints the count, if that was asked for, and the summary. */
  void conclude(Console console, Report report) {
    if (count) {
      console.print(report.count() + "\n");
    }
    console.summarize(report);
  }
}
