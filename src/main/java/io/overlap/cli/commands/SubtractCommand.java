package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Input;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "subtract", description = "Distinct keys of A that are in no other input.")
final class SubtractCommand extends SidesCommand {
  @Override
  SetOperation distinctKeys(Overlap overlap, List<Input> inputs) {
    return overlap.subtract(inputs);
  }
}
