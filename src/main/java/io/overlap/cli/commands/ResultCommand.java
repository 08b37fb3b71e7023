package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.cli.options.ExplainOption;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.OutputOptions;
import io.overlap.model.Options;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.report.PlanText;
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

  Options options() {
    return jobOptions.options().withGuards(guardOptions.guards());
  }

  @Override
  public void run() {
    Output output = outputOptions.output(console());
    Overlap overlap = console().overlap().with(options());
    if (explain.isGiven) {
      console().print(PlanText.of(explain(overlap, output)));
    } else {
      outputOptions.conclude(console(), write(overlap, output));
    }
  }
}
