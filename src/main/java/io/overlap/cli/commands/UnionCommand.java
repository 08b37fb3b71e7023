package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "union", description = "Distinct keys of all inputs.")
final class UnionCommand extends SetCommand {
  @Parameters(arity = "1..*", paramLabel = "INPUT", description = "A file, a folder or a glob.")
  List<String> locations;

  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.union(inputOptions.inputs(locations));
  }
}
