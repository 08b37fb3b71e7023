package io.overlap.cli.commands;

import io.overlap.cli.options.FilterSizeOptions;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterPlan;
import io.overlap.report.FilterTable;
import io.overlap.report.Json;
import io.overlap.store.BloomFilter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plan", description = "The size, hashes and rate of a filter, without Spark.")
final class BloomPlanCommand extends Subcommand {
  @Mixin FilterSizeOptions filterOptions;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  public void run() {
    FilterOptions options = filterOptions.options();
    FilterPlan plan = BloomFilter.plan(options);
    console().print(json ? Json.of(plan) : FilterTable.of(plan));
    long keys = plan.expectedKeys();
    FilterSizing.sizeLimitMessage(FilterSizing.shape(options, keys), options, keys)
        .ifPresent(objection -> console().tell("Warning: " + objection));
  }
}
