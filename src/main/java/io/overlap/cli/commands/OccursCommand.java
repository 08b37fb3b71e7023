package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.CountRange;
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
      description = "N, N-M or N+, as in 1, 3-5 or 2+.")
  String times;

  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.occurs(CountRange.parse(times), inputOptions.inputs(locations));
  }
}
