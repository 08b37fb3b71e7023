package io.overlap.cli.commands;

import io.overlap.cli.options.MethodOptions;
import io.overlap.cli.options.SideArguments;
import io.overlap.model.Input;
import io.overlap.model.Options;
import java.util.List;
import picocli.CommandLine.Mixin;

/** A command that keeps or drops the first input's keys by what the other inputs hold. */
abstract class SidesCommand extends RowsCommand {
  @Mixin SideArguments sides;
  @Mixin MethodOptions methodOptions;

  @Override
  final Options options() {
    return methodOptions.applyTo(super.options());
  }

  final List<Input> inputs() {
    return inputOptions.inputs(sides.locations());
  }
}
