package io.overlap.cli.options;

import io.overlap.model.Options;
import io.overlap.model.PrefilterMode;
import io.overlap.model.UsageException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags by which intersect and subtract use Bloom filters. */
public final class MethodOptions {
  @Option(
      names = "--prefilter",
      paramLabel = "MODE",
      description =
          "auto (default), on, off or fingerprints: drop keys before the shuffle. The answer"
              + " stays exact.")
  PrefilterMode prefilter = PrefilterMode.AUTO;

  @Option(names = "--approx", description = "Answer from Bloom filters, with some error.")
  boolean approximate;

  @Mixin FilterSizeOptions filter;

  public Options applyTo(Options options) {
    if (approximate && prefilter != PrefilterMode.AUTO) {
      throw new UsageException("--prefilter is for the exact answer. Leave out it or --approx.");
    }
    if (!approximate && filter.anyIsGiven()) {
      throw new UsageException(
          "--fpp, --kind and the other options of a filter need --approx. Without them the answer"
              + " is exact.");
    }
    return approximate
        ? options.withApproximation(filter.options())
        : options.withPrefilter(prefilter);
  }
}
