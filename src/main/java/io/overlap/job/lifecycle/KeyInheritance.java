package io.overlap.job.lifecycle;

import static io.overlap.model.internal.Printable.counted;

import io.overlap.model.Input;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.util.List;
import java.util.Objects;

/** Has a job read keys in the form that a saved filter or a history records. */
public final class KeyInheritance {
  private KeyInheritance() {}

  /** The request with its filter's key columns, type and normalization. It starts no Spark. */
  static Request applyTo(Request request) {
    if (request.filter() == null) {
      return request;
    }
    var filter = HadoopFilter.open(request.engine().driverStorage(), request.filter());
    if (request.options().integers() && !filter.keyForm().integer()) {
      throw new UsageException(
          ("The key type of the filter %s is %s, in which 007 is not 7. Leave out --integers, or"
                  + " build the filter with it.")
              .formatted(filter.name(), Printable.typeName(filter.keyForm())));
    }
    return inherit(request, filter.keyForm(), filter.header().terms().columnNames());
  }

  /**
   * The request with {@code form}, and the {@code columns} if there are several, wherever it has
   * none of its own.
   */
  public static Request inherit(Request request, KeyForm form, List<String> columns) {
    return request.with(
        request.inputs().stream().map(input -> inherit(input, form, columns)).toList(),
        form.integer() ? request.options().withIntegers() : request.options());
  }

  private static Input inherit(Input input, KeyForm form, List<String> columns) {
    boolean hasOwnKey = !input.key().isEmpty() || input.keyExpression().isPresent();
    Input keyed = hasOwnKey || columns.size() < 2 ? input : input.withKey(columns);
    return input.hasOwnNormalization() ? keyed : keyed.withNormalization(form.normalize());
  }

  /** Opens the request's filter for tasks, and refuses it if the inputs' keys cannot be in it. */
  public static HadoopFilter openFilter(Job job) {
    var filter =
        HadoopFilter.open(job.run().storage(), Objects.requireNonNull(job.request().filter()));
    int columns = filter.keyForm().columns();
    boolean hasNoBytes =
        job.sources().stream()
            .allMatch(source -> source.files().filter(files -> files.bytes() == 0).isPresent());
    if (job.key().size() != columns && !hasNoBytes) {
      throw new UsageException(
          "A key of the filter %s has %s, and the key of %s has %d: %s. Choose them with --key."
              .formatted(
                  filter.name(),
                  counted(columns, "column"),
                  job.sources().get(0).name(),
                  job.key().size(),
                  job.key().names()));
    }
    List<Normalization> steps = job.request().inputs().get(0).normalization();
    if (!steps.isEmpty() && !steps.equals(filter.keyForm().normalize())) {
      job.run()
          .warn(
              ("The filter %s was built with --normalize %s. Keys that are normalized otherwise may"
                      + " not match those in it, or those of later queries.")
                  .formatted(filter.name(), Printable.stepNames(filter.keyForm())));
    }
    return filter;
  }
}
