package io.overlap.cli.commands;

import io.overlap.api.FilterHandle;
import io.overlap.cli.options.RerunOption;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.FilterOutput;
import io.overlap.model.Options;
import io.overlap.model.Report;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that makes one filter from several of the same layout. */
abstract class BloomCombineCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "F", description = "A saved filter.")
  String first;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "G",
      description = "Filters that were built --like F.")
  List<String> others;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "NEW",
      converter = WrittenPathConverter.class,
      description = "Where to save the new filter.")
  String location;

  @Option(names = "--overwrite", description = "Replace what is at NEW.")
  boolean overwrite;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      converter = WrittenPathConverter.class,
      description = "Write the report as JSON, at the start and at the end.")
  @Nullable String report;

  @Mixin RerunOption rerun;

  abstract Report combine(FilterHandle saved, FilterOutput output);

  @Override
  public final void run() {
    Options options = rerun.applyTo(Options.defaults());
    options = report == null ? options : options.withReportFile(report);
    FilterHandle saved = console().overlap().with(options).filter(first);
    console().summarize(combine(saved, new FilterOutput(location, overwrite, false, false)));
  }

  @Command(name = "union", description = "A filter of the members of any of the filters.")
  static final class Union extends BloomCombineCommand {
    @Override
    Report combine(FilterHandle saved, FilterOutput output) {
      return saved.union(others, output);
    }
  }

  @Command(name = "intersect", description = "A filter that passes the members of all filters.")
  static final class Intersect extends BloomCombineCommand {
    @Override
    Report combine(FilterHandle saved, FilterOutput output) {
      return saved.intersect(others, output);
    }
  }

  @Command(name = "subtract", description = "A counting filter less the keys of others.")
  static final class Subtract extends BloomCombineCommand {
    @Option(
        names = "--unverified",
        description = "Required. A key of G that was never added to F can take members along.")
    boolean unverified;

    @Override
    Report combine(FilterHandle saved, FilterOutput output) {
      return saved.subtract(others, unverified ? output.withUnverifiedRemoval() : output);
    }
  }
}
