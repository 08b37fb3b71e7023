package io.overlap.job.history;

import io.overlap.engine.Side;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Failures;
import io.overlap.spark.task.Tasks;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaRDD;

/** Keeps the keys of an erasure request out of messages, which quote the records they are about. */
final class Redaction {
  private Redaction() {}

  /** {@code failure} itself if nothing in it is quoted, or else one without that text. */
  static RuntimeException of(RuntimeException failure) {
    if (ExceptionUtils.getThrowableList(failure).stream()
        .map(cause -> String.valueOf(cause.getMessage()))
        .allMatch(message -> Printable.withoutQuotations(message).equals(message))) {
      return failure;
    }
    OverlapException explained = Failures.explain(failure);
    String message = Printable.withoutQuotations(String.valueOf(explained.getMessage()));
    return explained instanceof UsageException
        ? new UsageException(message)
        : new OverlapException(message);
  }

  /** {@code side} with its failures redacted in the tasks, before Spark logs them. */
  static Side of(Side side) {
    Side keys = side.derived(side.estimatedBytes(), side.rereading(), () -> of(side.keys()));
    return side.hasSample() ? keys.withSample(() -> of(side.sample())) : keys;
  }

  private static JavaRDD<KeyBatch> of(JavaRDD<KeyBatch> keys) {
    return keys.mapPartitions(
        batches ->
            Tasks.iterate(
                () -> {
                  try {
                    return batches.hasNext() ? batches.next() : null;
                  } catch (RuntimeException failure) {
                    throw of(failure);
                  }
                }));
  }
}
