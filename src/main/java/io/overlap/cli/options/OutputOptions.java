package io.overlap.cli.options;

import io.overlap.cli.console.Console;
import io.overlap.cli.console.Pipes;
import io.overlap.model.Output;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where a result goes, and in what form. */
public final class OutputOptions {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "PATH",
      converter = WrittenPathConverter.OrPipe.class,
      description =
          "A folder of parts, or one file if the name has a format's suffix. Default: stdout.")
  @Nullable String location;

  @Option(
      names = "--output-table",
      paramLabel = "NAME",
      description = "A table in one of Spark's catalogs, in place of -o.")
  @Nullable String table;

  @Option(names = "--count", description = "Print only the size of the result.")
  public boolean count;

  @Option(
      names = "--partition-by",
      paramLabel = "COL",
      split = ",",
      description = "Write the result into COL=value folders.")
  List<String> partitionColumns = new ArrayList<>();

  @Mixin FormOptions form;

  /** Whether {@code --overwrite} is given. */
  public boolean overwrites() {
    return form.overwrite;
  }

  /** Whether the keys or rows go to stdout, or to a caller in its place. */
  public boolean isPrinted() {
    return table == null && !count && (location == null || Pipes.isStdout(location));
  }

  public Output output(Console console) {
    Output output;
    if (table != null) {
      if (location != null) {
        throw new UsageException("Give either -o or --output-table.");
      }
      console.spark().useCatalog();
      output = Output.toTable(table);
    } else if (location == null || Pipes.isStdout(location)) {
      output = count ? Output.countOnly() : Output.to(console.out());
    } else if (Pipes.isPipeOrDevice(location)) {
      output = Output.to(console.open(location));
    } else {
      output = Output.to(location);
    }

    Output formed = form.applyTo(output).withPartitionColumns(partitionColumns);
    if (formed.dataSource().isPresent()) {
      console.spark().writeDataSource();
    }
    return formed;
  }

  /** Prints the count, if that was asked for, and the summary. */
  public void conclude(Console console, Report report) {
    if (count) {
      console.print(report.count() + "\n");
    }
    console.summarize(report);
  }
}
