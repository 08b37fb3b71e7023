package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Input;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "intersect", description = "Distinct keys that are in every input.")
final class IntersectCommand extends SidesCommand {
  @Override
  SetOperation distinctKeys(Overlap overlap, List<Input> inputs) {
    return overlap.intersect(inputs);
  }
}
