package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Occurrences;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "occurs", description = "Keys by how often they occur over all inputs.")
final class OccursCommand extends SetCommand {
  @Parameters(arity = "1..*", paramLabel = "INPUT", description = "A file, a folder or a glob.")
  List<String> locations;

  @Option(
      names = "--times",
      required = true,
      paramLabel = "T",
      description = "1, 2, 1-2, 2+ or 3+.")
  String times;

  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.occurs(Occurrences.parse(times), inputOptions.inputs(locations));
  }
}
