package io.overlap.job;

import static io.overlap.model.Printable.counted;

import io.overlap.bloom.StoredFilter;
import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import java.util.Objects;

/** Has a job read keys in the form that a saved filter records. */
final class KeyInheritance {
  private KeyInheritance() {}

  /** The request with the key type and normalisation of its filter. It starts no Spark. */
  static Request applyTo(Request request) {
    if (request.filter() == null) {
      return request;
    }
    KeyForm form = StoredFilter.open(request.engine().driverStorage(), request.filter()).keyForm();
    return request.with(
        request.inputs().stream()
            .map(
                input ->
                    input.hasOwnNormalization() ? input : input.withNormalization(form.normalize()))
            .toList(),
        form.integer() ? request.options().withIntegers() : request.options());
  }

  /** Opens the request's filter for tasks, and refuses it if the inputs' keys cannot be in it. */
  static StoredFilter openFilter(Job job) {
    var filter =
        StoredFilter.open(job.run().storage(), Objects.requireNonNull(job.request().filter()));
    int columns = filter.keyForm().columns();
    if (job.key().size() != columns) {
      throw new UsageException(
          "A key of the filter %s has %s, and the key of %s has %d: %s. Choose them with --key."
              .formatted(
                  filter.name(),
                  counted(columns, "column"),
                  job.sources().get(0).name(),
                  job.key().size(),
                  job.key().names()));
    }
    return filter;
  }
}
