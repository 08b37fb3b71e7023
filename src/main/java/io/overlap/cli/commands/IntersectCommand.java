package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import picocli.CommandLine.Command;

@Command(name = "intersect", description = "Distinct keys that are in every input.")
final class IntersectCommand extends SidesCommand {
  @Override
  SetOperation operation(Overlap overlap) {
    return overlap.intersect(inputs());
  }
}
