package io.overlap.cli.commands;

import io.overlap.api.CompareOperation;
import io.overlap.cli.options.ExplainOption;
import io.overlap.cli.options.FormOptions;
import io.overlap.cli.options.GuardOptions;
import io.overlap.cli.options.InputOptions;
import io.overlap.cli.options.JobOptions;
import io.overlap.cli.options.SideArguments;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.CompareOptions;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.report.ComparisonTable;
import io.overlap.report.Json;
import io.overlap.report.PlanText;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compare",
    description = "The exact size of every Venn region, and how alike the inputs are.",
    footer = "%nGuards judge the keys that some input lacks: --max-result 0 asks for equal sets.")
final class CompareCommand extends Subcommand {
  @Mixin SideArguments sides;

  @Option(
      names = "--names",
      paramLabel = "A,B",
      description = "A label for each input. Default: their file names.")
  @Nullable String names;

  @Option(names = "--json", description = "Print the report as JSON in place of the tables.")
  boolean json;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      converter = WrittenPathConverter.class,
      description = "Also write a page with diagrams, in place of any earlier one.")
  @Nullable String page;

  @Option(
      names = "--samples",
      paramLabel = "N",
      description = "Show so many example keys of each region. Default: none.")
  int samples;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      converter = WrittenPathConverter.class,
      description = "Also write each region's keys, to DIR/region=A, DIR/region=A+B and so on.")
  @Nullable String location;

  @Mixin FormOptions form;
  @Mixin InputOptions inputOptions;
  @Mixin GuardOptions guardOptions;
  @Mixin JobOptions jobOptions;
  @Mixin ExplainOption explain;

  @Override
  public void run() {
    if (location == null && form.isGiven()) {
      throw new UsageException(
          "--output-format, --compression and --sort are for the regions' keys, and need -o. For"
              + " the figures as JSON, use --json.");
    }
    CompareOperation operation =
        console()
            .overlap()
            .with(jobOptions.options().withGuards(guardOptions.guards()))
            .compare(inputOptions.inputs(sides.locations()))
            .with(presentation());
    Output output = location == null ? Output.countOnly() : form.applyTo(Output.to(location));
    if (explain.isGiven) {
      Plan plan = operation.explain(output);
      console().print(json ? Json.of(plan) : PlanText.of(plan));
      return;
    }
    Report report = location == null ? operation.run() : operation.writeTo(output);
    console()
        .print(json ? Json.of(report) : ComparisonTable.of(report.inputs(), report.comparison()));
    console().summarize(report);
  }

  private CompareOptions presentation() {
    CompareOptions options = CompareOptions.defaults().withSamples(samples);
    options = names == null ? options : options.withNames(List.of(names.split(",", -1)));
    options = form.overwrite ? options.withPageOverwrite() : options;
    return page == null ? options : options.withPage(page);
  }
}
