package io.overlap.cli.commands;

import io.overlap.api.ForgetOperation;
import io.overlap.cli.options.ExplainOption;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.Report;
import io.overlap.report.PlanText;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forget",
    description = "Remove keys from every batch of a history, and leave no copy of them there.")
final class ForgetCommand extends Subcommand {
  @Parameters(paramLabel = "INPUT", description = "The keys: a file, a folder or a quoted glob.")
  String location;

  @Option(
      names = "--history",
      required = true,
      paramLabel = "DIR",
      converter = WrittenPathConverter.class,
      description = "The folder that unseen writes its batches to.")
  String history;

  @Option(names = "--count", description = "Print the number of keys that were removed.")
  boolean count;

  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;
  @Mixin ExplainOption explain;

  @Override
  public void run() {
    ForgetOperation operation =
        console()
            .overlap()
            .with(jobOptions.options().withGuards(guardOptions.guards()))
            .forget(inputOptions.inputs(List.of(location)).get(0), history);
    if (explain.isGiven) {
      console().print(PlanText.of(operation.explain()));
      return;
    }
    Report report = operation.run();
    if (count) {
      console().print(report.count() + "\n");
    }
    console().summarize(report);
  }
}
