package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.cli.options.InputOptions;
import io.overlap.model.Input;
import java.util.ArrayList;
import java.util.List;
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
      names = "--ignore",
      paramLabel = "COL[,COL...]",
      description = "Columns that are neither compared nor written.")
  List<String> ignored = new ArrayList<>();

  @Override
  SetOperation operation(Overlap overlap) {
    List<Input> tables = inputOptions.inputs(List.of(old, next));
    return overlap.diff(
        tables.get(0),
        tables.get(1),
        ignored.stream().flatMap(InputOptions::columnNames).toArray(String[]::new));
  }
}
