package io.overlap.cli.commands;

import io.overlap.api.FilterHandle;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.FilterOutput;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that changes a saved filter by the keys of an input. */
abstract class BloomChangeCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "FILTER", description = "A saved filter.")
  String filter;

  @Parameters(index = "1", paramLabel = "INPUT", description = "A file, a folder or a quoted glob.")
  String keys;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "NEW",
      converter = WrittenPathConverter.class,
      description = "Where to save the changed filter.")
  @Nullable String location;

  @Option(names = "--in-place", description = "Replace FILTER, once its successor is whole.")
  boolean inPlace;

  @Option(names = "--overwrite", description = "Replace what is at NEW.")
  boolean overwrite;

  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;

  abstract Report change(FilterHandle saved, FilterOutput output);

  @Override
  public final void run() {
    if (inPlace == (location != null)) {
      throw new UsageException("Give either -o NEW or --in-place.");
    }
    Options options = jobOptions.options().withGuards(guardOptions.guards());
    var output = new FilterOutput(location, overwrite || inPlace, false, false);
    console().summarize(change(console().overlap().with(options).filter(filter), output));
  }

  @Command(name = "add", description = "Add an input's keys to a filter.")
  static final class Add extends BloomChangeCommand {
    @Option(
        names = "--allow-overfill",
        description = "Save the filter even if it is well past its promised rate.")
    boolean allowOverfill;

    @Override
    Report change(FilterHandle saved, FilterOutput output) {
      return saved.add(
          inputOptions.inputs(List.of(keys)).get(0),
          allowOverfill ? output.withOverfill() : output);
    }
  }

  @Command(name = "remove", description = "Remove an input's keys from a counting filter.")
  static final class Remove extends BloomChangeCommand {
    @Option(
        names = "--verify",
        paramLabel = "SOURCE",
        description = "The real members; other keys are skipped. It is the right side.")
    @Nullable String members;

    @Option(
        names = "--unverified",
        description = "Remove without --verify. A key that was never added can take members along.")
    boolean unverified;

    @Override
    Report change(FilterHandle saved, FilterOutput output) {
      if (members == null) {
        return saved.remove(
            inputOptions.inputs(List.of(keys)).get(0),
            unverified ? output.withUnverifiedRemoval() : output);
      }
      if (unverified) {
        throw new UsageException("Give either --verify SOURCE or --unverified.");
      }
      List<Input> inputs = inputOptions.inputs(List.of(keys, members));
      return saved.remove(inputs.get(0), inputs.get(1), output);
    }
  }
}
