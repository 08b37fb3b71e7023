package io.overlap.cli.commands;

import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.cli.console.Caller;
import io.overlap.cli.options.ExplainOption;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.OutputOptions;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.report.PlanText;
import java.util.List;
import picocli.CommandLine.Mixin;

/** A command whose result is keys or rows. */
abstract class ResultCommand extends Subcommand {
  @Mixin OutputOptions outputOptions;
  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;
  @Mixin ExplainOption explain;

  abstract Plan explain(Overlap overlap, Output output);

  abstract Report write(Overlap overlap, Output output);

  abstract DatasetResult toDataset(Overlap overlap, Output form);

  Options options() {
    return jobOptions.options().withGuards(guardOptions.guards());
  }

  @Override
  public void run() {
    Output output = outputOptions.output(console());
    Overlap overlap = console().overlap().with(options());
    if (explain.isGiven) {
      console().print(PlanText.of(explain(overlap, output)));
    } else if (console().caller().isPresent() && outputOptions.isPrinted()) {
      give(console().caller().get(), overlap, output);
    } else {
      outputOptions.conclude(console(), write(overlap, output));
    }
  }

  private void give(Caller caller, Overlap overlap, Output form) {
    for (String flag : List.of("--output-format", "--compression", "--rest")) {
      if (spec.commandLine().getParseResult().hasMatchedOption(flag)) {
        throw new UsageException(
            flag + " is for a result that is written. Give --output, or write the DataFrame.");
      }
    }
    DatasetResult result = toDataset(overlap, form);
    caller.take(result);
    console().summarize(result.report());
  }
}
