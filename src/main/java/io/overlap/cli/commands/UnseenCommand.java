package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.cli.options.WrittenPathConverter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "unseen",
    description = "Distinct keys that no other batch of a history holds. They become a batch too.")
final class UnseenCommand extends SetCommand {
  @Parameters(paramLabel = "INPUT", description = "A file, a folder or a quoted glob.")
  String location;

  @Option(
      names = "--history",
      required = true,
      paramLabel = "DIR",
      converter = WrittenPathConverter.class,
      description = "The folder of earlier batches. It may be missing or empty.")
  String history;

  @Option(
      names = "--batch",
      required = true,
      paramLabel = "NAME",
      description = "This run's name, such as its day. The keys are published as DIR/batch=NAME.")
  String batch;

  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.unseen(inputOptions.inputs(List.of(location)).get(0), history, batch);
  }
}
