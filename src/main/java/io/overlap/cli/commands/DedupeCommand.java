package io.overlap.cli.commands;

import io.overlap.api.Overlap;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.KeptRow;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "dedupe", description = "One whole row for each key, in input order.")
final class DedupeCommand extends ResultCommand {
  @Parameters(arity = "1..*", paramLabel = "INPUT", description = "A file, a folder or a glob.")
  List<String> locations;

  @Option(
      names = "--keep",
      paramLabel = "ROW",
      description = "first (default) or last: by input, then file path, then place in the file.")
  KeptRow kept = KeptRow.FIRST;

  @Option(
      names = "--rest",
      paramLabel = "PATH",
      converter = WrittenPathConverter.class,
      description = "Write all other rows here, in the same run and form.")
  @Nullable String rest;

  @Override
  Plan explain(Overlap overlap, Output output) {
    return overlap.dedupe(kept, inputOptions.inputs(locations)).explain(output);
  }

  @Override
  Report write(Overlap overlap, Output output) {
    return RowsCommand.write(overlap.dedupe(kept, inputOptions.inputs(locations)), output, rest);
  }
}
