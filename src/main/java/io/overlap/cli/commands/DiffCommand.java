package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.DiffOptions;
import io.overlap.model.Input;
import io.overlap.model.Normalization;
import io.overlap.model.Tolerance;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = "The rows that were added, removed or changed between two tables.",
    footer =
        "%nRows are paired by --key. Guards judge the rows that differ: --max-result 0 asks for equal tables.")
final class DiffCommand extends SetCommand {
  @Parameters(index = "0", paramLabel = "OLD", description = "A file, a folder or a quoted glob.")
  String old;

  @Parameters(index = "1", paramLabel = "NEW", description = "The second table.")
  String next;

  @Option(
      names = "--columns",
      paramLabel = "COL[,COL...]",
      description = "Compare only these columns or nested fields.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--ignore",
      paramLabel = "COL[,COL...]",
      description = "Columns or nested fields that are neither compared nor written.")
  List<String> ignored = new ArrayList<>();

  @Option(
      names = "--rename",
      paramLabel = "OLD=NEW",
      description = "Pair two columns of different names. Repeatable.")
  List<String> renames = new ArrayList<>();

  @Option(
      names = "--tolerance",
      paramLabel = "[COL=]N|P%",
      description = "Numbers that differ by no more are equal. Repeatable.")
  List<String> tolerances = new ArrayList<>();

  @Option(
      names = "--normalize-values",
      paramLabel = "STEP[,STEP...]",
      description = "Rewrite compared text: trim, lower or nfc.")
  List<String> steps = new ArrayList<>();

  @Option(
      names = "--approx",
      description = "Shuffle a 128-bit digest of each row, and read only the differing rows again.")
  boolean approximate;

  @Option(
      names = "--cells",
      description = "Give a row for each changed cell: the key, column, before and after.")
  boolean cells;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      converter = WrittenPathConverter.class,
      description = "Also write a page, in place of any earlier one, even if a guard trips.")
  @Nullable String page;

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "Put so many changed, added and removed rows into the page and the report.")
  int samples;

  @Override
  SetOperation operation(Overlap overlap) {
    List<Input> tables = inputOptions.inputs(List.of(old, next));
    return overlap.diff(tables.get(0), tables.get(1), presented(compared()));
  }

  private DiffOptions compared() {
    DiffOptions options =
        DiffOptions.defaults()
            .withColumns(columns.stream().flatMap(InputOptions::columnNames).toList())
            .withIgnored(ignored.stream().flatMap(InputOptions::columnNames).toList())
            .withValueNormalization(
                steps.stream().flatMap(list -> Normalization.parse(list).stream()).toList());
    for (String rename :
        renames.stream().flatMap(list -> InputOptions.splitOutsideBackticks(list, ',')).toList()) {
      List<String> names = splitAtEquals(rename);
      if (names.size() != 2) {
        throw new UsageException(
            "--rename takes OLD=NEW, and not %s.".formatted(Printable.excerpt(rename)));
      }
      options = options.withRename(names.get(0), names.get(1));
    }
    for (String tolerance : tolerances) {
      List<String> parts = splitAtEquals(tolerance);
      options =
          parts.size() == 2
              ? options.withTolerance(parts.get(0), Tolerance.parse(parts.get(1)))
              : options.withTolerance(Tolerance.parse(tolerance));
    }
    return approximate ? options.withApproximation() : options;
  }

  private DiffOptions presented(DiffOptions compared) {
    DiffOptions options = (cells ? compared.withCells() : compared).withSamples(samples);
    options = outputOptions.overwrites() ? options.withPageOverwrite() : options;
    return page == null ? options : options.withPage(page);
  }

  private static List<String> splitAtEquals(String text) {
    return InputOptions.splitOutsideBackticks(text, '=')
        .map(part -> part.replace("`", ""))
        .toList();
  }
}
