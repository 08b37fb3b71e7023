package io.overlap.input.records;

import io.overlap.input.files.ReadCounts;
import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Failures;
import io.overlap.spark.Run;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.jspecify.annotations.Nullable;

/** Spark's and its data sources' failures as sentences, with no option's value in them. */
public final class SparkErrors {
  private static final int MAX_REASON_CHARS = 500;

  private SparkErrors() {}

  /** Runs {@code step}, any failure of which is put down to how the input was named. */
  public static <T> T opening(Input input, String what, Run.Step<T> step) {
    return opening(input, what, "", step);
  }

  /**
   * Runs {@code step}. If Spark fails in it, the message is {@code what}, the reason and {@code
   * wayOut}.
   */
  public static <T> T opening(Input input, String what, String wayOut, Run.Step<T> step) {
    try {
      return step.run();
    } catch (Exception failure) {
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        if (cause instanceof OverlapException explained) {
          throw explained;
        }
      }
      throw new UsageException(
          (message(input, what, failure) + " " + wayOut).strip(), shownCause(input, failure));
    }
  }

  /** Explains a failure in a task that was reading {@code place}. */
  public static OverlapException reading(Input input, String place, Exception failure) {
    if (ExceptionUtils.getRootCause(failure) instanceof UsageException explained) {
      return new UsageException(place + ": " + explained.getMessage());
    }
    String message = message(input, "Cannot read " + place, failure);
    return isAboutData(failure)
        ? new UsageException(message, shownCause(input, failure))
        : new OverlapException(message, shownCause(input, failure));
  }

  /** What {@link io.overlap.input.files.BatchReader#reject} does for a row that has no line. */
  public static void reject(
      Input input, Supplier<String> place, String problem, ReadCounts counts) {
    if (input.badRecords() == BadRecords.FAIL) {
      throw new UsageException(
          "%s: %s, or leave such rows out with --bad-records skip."
              .formatted(place.get(), problem));
    }
    counts.badRecords++;
  }

  /** Whether a value was at fault: SQLSTATE class 22, or an expression's own raise_error. */
  static boolean isAboutData(Throwable failure) {
    String state = failure instanceof SparkThrowable error ? error.getSqlState() : null;
    return state == null
        ? isRaisedOnSpark3(failure)
        : state.startsWith("22") || state.equals("P0001");
  }

  // There raise_error throws a bare RuntimeException, which has no SQLSTATE.
  private static boolean isRaisedOnSpark3(Throwable failure) {
    StackTraceElement[] trace = failure.getStackTrace();
    return failure.getClass() == RuntimeException.class
        && failure.getCause() == null
        && trace.length > 0
        && trace[0].getClassName().startsWith("org.apache.spark.sql.catalyst.expressions.");
  }

  static String reason(Throwable failure) {
    return shortened(fullReason(failure));
  }

  private static String message(Input input, String what, Exception failure) {
    // Masking comes first, so that shortening cannot leave half of a secret.
    return what
        + ": "
        + Printable.escaped(
            shortened(Printable.withoutSecrets(List.of(input), fullReason(failure))))
        + ".";
  }

  private static String fullReason(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !isExplained(cause)) {
      cause = cause.getCause();
    }
    return cause.getMessage() == null
        ? cause.getClass().getSimpleName()
        : Failures.messageOf(cause);
  }

  private static boolean isExplained(Throwable failure) {
    return isAboutData(failure)
        || (failure instanceof AnalysisException && !(failure.getCause() instanceof SQLException));
  }

  private static String shortened(String reason) {
    String line =
        reason
            .strip()
            .lines()
            .findFirst()
            .orElse("")
            .replaceAll(" SQLSTATE: .*|^\\[[A-Z_.]+] ", "");
    return line.substring(0, Math.min(line.length(), MAX_REASON_CHARS)).replaceAll("[.;: ]+$", "");
  }

  private static @Nullable Throwable shownCause(Input input, Exception failure) {
    return input.options().isEmpty() ? failure : null;
  }
}
