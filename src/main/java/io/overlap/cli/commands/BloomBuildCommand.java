package io.overlap.cli.commands;

import io.overlap.api.FilterBuild;
import io.overlap.cli.options.FilterSizeOptions;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "build", description = "Save a filter of an input's keys.")
final class BloomBuildCommand extends Subcommand {
  @Parameters(paramLabel = "INPUT", description = "A file, a folder or a quoted glob.")
  String members;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILTER",
      converter = WrittenPathConverter.class,
      description = "The new filter: a file, or a folder if it is sharded.")
  String location;

  @Option(names = "--overwrite", description = "Replace an earlier filter, once the new is whole.")
  boolean overwrite;

  @Option(
      names = "--like",
      paramLabel = "OTHER",
      description = "Lay the filter out as this saved one, so that the two can be combined.")
  @Nullable String model;

  @Option(
      names = "--exclude",
      paramLabel = "KNOWN_ABSENT",
      description = "Non-members that must not pass. It is the right side for input options.")
  @Nullable String knownAbsent;

  @Option(
      names = "--allow-overfill",
      description = "Save a filter of a fixed size even if it is well past its promised rate.")
  boolean allowOverfill;

  @Mixin FilterSizeOptions filterOptions;
  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;

  @Override
  public void run() {
    if (model != null && filterOptions.anyIsGiven()) {
      throw new UsageException(
          "--like sets the filter's kind, size, hashes, seed and shards. Leave out the options for"
              + " those.");
    }
    List<Input> inputs =
        inputOptions.inputs(knownAbsent == null ? List.of(members) : List.of(members, knownAbsent));
    FilterBuild build =
        console()
            .overlap()
            .with(jobOptions.options().withGuards(guardOptions.guards()))
            .buildFilter(inputs.get(0), filterOptions.options());
    build = model == null ? build : build.like(model);
    build = knownAbsent == null ? build : build.excluding(inputs.get(1));
    console().summarize(build.saveTo(new FilterOutput(location, overwrite, allowOverfill, false)));
  }
}
