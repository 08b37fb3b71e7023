package io.overlap.cli.commands;

import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.api.RowsOperation;
import io.overlap.cli.options.WrittenPathConverter;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that can give its first input's whole rows instead of distinct keys. */
abstract class RowsCommand extends SetCommand {
  @Option(
      names = "--rows",
      description = "Give whole rows of the first input, with their duplicates, instead of keys.")
  boolean rows;

  @Option(
      names = "--rest",
      paramLabel = "PATH",
      converter = WrittenPathConverter.class,
      description = "With --rows: write all other rows here, in the same run and form.")
  @Nullable String rest;

  @Override
  Plan explain(Overlap overlap, Output output) {
    return rows ? operation(overlap).rows().explain(output) : super.explain(overlap, output);
  }

  @Override
  Report write(Overlap overlap, Output output) {
    if (!rows && rest != null) {
      throw new UsageException("--rest takes the rows that --rows leaves out. Add --rows.");
    }
    return rows ? write(operation(overlap).rows(), output, rest) : super.write(overlap, output);
  }

  @Override
  DatasetResult toDataset(Overlap overlap, Output form) {
    return rows ? operation(overlap).rows().toDataset(form) : super.toDataset(overlap, form);
  }

  static Report write(RowsOperation operation, Output output, @Nullable String rest) {
    return rest == null
        ? operation.writeTo(output)
        : operation.writeTo(output, output.movedTo(rest));
  }
}
