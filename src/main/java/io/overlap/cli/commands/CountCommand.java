package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.CountOptions;
import io.overlap.model.CountRange;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "count", description = "Each distinct key with the number of its rows.")
final class CountCommand extends SetCommand {
  @Parameters(arity = "1..*", paramLabel = "INPUT", description = "A file, a folder or a glob.")
  List<String> locations;

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "Only the N most frequent keys, by falling count and then by key.")
  @Nullable Long top;

  @Option(
      names = "--times",
      paramLabel = "T",
      description = "Only the keys whose count is N, N-M or N+.")
  String times = "1+";

  @Override
  SetOperation operation(Overlap overlap) {
    CountOptions kept = CountOptions.defaults().withTimes(CountRange.parse(times));
    return overlap.count(top == null ? kept : kept.withTop(top), inputOptions.inputs(locations));
  }
}
