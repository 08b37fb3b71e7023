package io.overlap.cli.commands;

import io.overlap.api.BitmapHandle;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.Options;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "build", description = "Save the distinct integers of the inputs as one file.")
final class BitmapBuildCommand extends Subcommand {
  @Parameters(arity = "1..*", paramLabel = "INPUT", description = "A file, a folder or a glob.")
  List<String> locations;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      converter = WrittenPathConverter.class,
      description = "For values from 0 to 4294967295, or any if the name ends in .roaring64.")
  String location;

  @Option(
      names = "--overwrite",
      description = "Replace an earlier file, once the new one is whole.")
  boolean overwrite;

  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;

  @Override
  public void run() {
    Options options = jobOptions.options().withGuards(guardOptions.guards());
    BitmapHandle set = console().overlap().with(options).bitmap(location);
    console()
        .summarize((overwrite ? set.withOverwrite() : set).build(inputOptions.inputs(locations)));
  }
}
