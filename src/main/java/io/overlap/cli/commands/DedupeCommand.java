package io.overlap.cli.commands;

import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.api.RowsOperation;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.DedupeOptions;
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
      description =
          "first (default) or last: by --order-by, then by input, file path and place in the file.")
  KeptRow kept = KeptRow.FIRST;

  @Option(
      names = "--order-by",
      paramLabel = "COL|SQL",
      description =
          "Order each key's rows by these values, lowest first. Text must be numbers or ISO times.")
  @Nullable String orderBy;

  @Option(
      names = "--rest",
      paramLabel = "PATH",
      converter = WrittenPathConverter.class,
      description = "Write all other rows here, in the same run and form.")
  @Nullable String rest;

  @Override
  Plan explain(Overlap overlap, Output output) {
    return operation(overlap).explain(output);
  }

  @Override
  Report write(Overlap overlap, Output output) {
    return RowsCommand.write(operation(overlap), output, rest);
  }

  @Override
  DatasetResult toDataset(Overlap overlap, Output form) {
    return operation(overlap).toDataset(form);
  }

  private RowsOperation operation(Overlap overlap) {
    DedupeOptions choice = DedupeOptions.keeping(kept);
    return overlap.dedupe(
        orderBy == null ? choice : choice.withOrderBy(orderBy), inputOptions.inputs(locations));
  }
}
