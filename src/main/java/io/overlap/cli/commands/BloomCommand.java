package io.overlap.cli.commands;

import picocli.CommandLine.Command;

@Command(
    name = "bloom",
    description = "Saved Bloom filters.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      BloomPlanCommand.class,
      BloomBuildCommand.class,
      BloomQueryCommand.class,
      BloomChangeCommand.Add.class,
      BloomChangeCommand.Remove.class,
      BloomCombineCommand.Union.class,
      BloomCombineCommand.Intersect.class,
      BloomCombineCommand.Subtract.class,
      BloomInfoCommand.class,
    })
final class BloomCommand {}
