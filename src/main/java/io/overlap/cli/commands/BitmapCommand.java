package io.overlap.cli.commands;

import picocli.CommandLine.Command;

@Command(
    name = "bitmap",
    description = "Saved integer sets, in the portable Roaring format.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {BitmapBuildCommand.class, BitmapQueryCommand.class, BitmapInfoCommand.class})
final class BitmapCommand {}
