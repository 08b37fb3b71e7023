package io.overlap.cli.commands;

import io.overlap.api.DatasetResult;
import io.overlap.api.Overlap;
import io.overlap.api.SetOperation;
import io.overlap.model.Output;
import io.overlap.model.Plan;
import io.overlap.model.Report;

/** A command that runs one {@link SetOperation}. */
abstract class SetCommand extends ResultCommand {
  abstract SetOperation operation(Overlap overlap);

  @Override
  Plan explain(Overlap overlap, Output output) {
    return operation(overlap).explain(output);
  }

  @Override
  Report write(Overlap overlap, Output output) {
    return operation(overlap).writeTo(output);
  }

  @Override
  DatasetResult toDataset(Overlap overlap, Output form) {
    return operation(overlap).toDataset(form);
  }
}
