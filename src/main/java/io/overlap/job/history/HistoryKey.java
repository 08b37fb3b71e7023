package io.overlap.job.history;

import io.overlap.input.records.ColumnNames;
import io.overlap.job.lifecycle.Job;
import io.overlap.job.lifecycle.KeyInheritance;
import io.overlap.job.lifecycle.Request;
import io.overlap.model.Input;
import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;

/** The key that the batches of a history record, which the input of every later run must give. */
record HistoryKey(Collection<BatchRecord> records) {
  /** The request with the form of this key, wherever it has none of its own. */
  Request inherit(Request request) {
    Request keyed =
        request.with(
            request.inputs().stream().map(this::inheritExpression).toList(), request.options());
    return records.stream()
        .findFirst()
        .map(form -> KeyInheritance.inherit(keyed, form.keyForm(), form.columns()))
        .orElse(request);
  }

  /**
   * The form in which the history stores the keys of {@code job}. If the job has another key, this
   * throws what {@code refusal} makes of the descriptions of the history's key and of the job's.
   */
  BatchRecord formFor(Job job, BiFunction<String, String, UsageException> refusal) {
    if (records.isEmpty()) {
      return BatchRecord.ofFirst(job);
    }
    BatchRecord form = records.iterator().next();
    KeyForm own = job.keyForm();
    List<String> names = job.key().names().stream().map(ColumnNames::folded).toList();
    List<String> recorded = form.columns().stream().map(ColumnNames::folded).toList();
    if (own.columns() != recorded.size()
        || (recorded.size() > 1 && !names.equals(recorded))
        || !own.normalize().equals(form.normalize())
        || (job.request().options().integers() && !form.integer())) {
      throw refusal.apply(
          describe(form.keyForm(), form.columns()), describe(own, job.key().names()));
    }
    LoneKey key = LoneKey.of(job);
    Optional<LoneKey> conflict =
        key.conflictAmong(
            records.stream().map(BatchRecord::loneKey).toList(), job.sources().get(0));
    if (conflict.isPresent()) {
      throw refusal.apply(conflict.get().describe(), key.describe());
    }
    return form;
  }

  private Input inheritExpression(Input input) {
    return records.stream()
        .map(BatchRecord::keyExpression)
        .filter(Objects::nonNull)
        .findFirst()
        .filter(sql -> input.key().isEmpty() && input.keyExpression().isEmpty())
        .map(input::withKeyExpression)
        .orElse(input);
  }

  private static String describe(KeyForm form, List<String> columns) {
    return "the key %s as %s with --normalize %s"
        .formatted(
            ColumnNames.listed(columns),
            form.integer() ? "integers" : "text",
            Printable.stepNames(form));
  }
}
