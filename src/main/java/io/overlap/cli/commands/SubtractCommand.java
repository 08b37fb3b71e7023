package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import picocli.CommandLine.Command;

@Command(name = "subtract", description = "Distinct keys of A that are in no other input.")
final class SubtractCommand extends SidesCommand {
  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.subtract(inputs());
  }
}
