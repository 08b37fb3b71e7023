package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.cli.options.MethodOptions;
import io.overlap.cli.options.SideArguments;
import io.overlap.model.Input;
import io.overlap.model.Options;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that keeps or drops the first input's keys by what the other inputs hold. */
abstract class SidesCommand extends RowsCommand {
  @Mixin SideArguments sides;

  @Option(
      names = "--all",
      description = "Give each key as often as SQL's INTERSECT ALL or EXCEPT ALL does.")
  boolean all;

  @Mixin MethodOptions methodOptions;

  @Override
  final Options options() {
    return methodOptions.applyTo(super.options());
  }

  abstract SetOperation distinctKeys(Overlap overlap, List<Input> inputs);

  @Override
  final SetOperation operation(Overlap overlap) {
    SetOperation distinct = distinctKeys(overlap, inputOptions.inputs(sides.locations()));
    return all ? distinct.all() : distinct;
  }
}
