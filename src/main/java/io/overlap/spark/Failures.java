package io.overlap.spark;

import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.package$;

/** Extracts a message for the user from the exceptions that Spark wraps around a task's failure. */
public final class Failures {
  private Failures() {}

  /** The exception to give the caller. Its message is self-contained, and holds no credentials. */
  public static OverlapException explain(Throwable failure) {
    return explain(failure, List.of());
  }

  /**
   * The exception to give the caller, with the option values of {@code inputs} masked, since a data
   * source may have quoted them.
   */
  public static OverlapException explain(Throwable failure, List<Input> inputs) {
    return explain(failure, inputs, List.of());
  }

  /**
   * The exception to give the caller of a job that reads {@code inputs} and writes the paths {@code
   * outputs}. Its message holds no credentials.
   */
  public static OverlapException explain(
      Throwable failure, List<Input> inputs, List<String> outputs) {
    if (ShutdownHookManager.get().isShutdownInProgress()) {
      // During shutdown, Spark's message is that of whichever call was interrupted.
      return new OverlapException("Interrupted before the job had finished.");
    }
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof OverlapException known) {
        return printable(known, inputs);
      }
      root = cause;
    }
    String reason = messageOf(root).lines().findFirst().orElse("");
    String kind =
        root.getClass() == IOException.class ? "" : root.getClass().getSimpleName() + ": ";
    String masked = Printable.withoutSecrets(inputs, reason);
    boolean hasSecrets =
        !masked.equals(reason) || inputs.stream().anyMatch(input -> !input.options().isEmpty());
    return new OverlapException(
        "The job failed: " + kind + masked + remedy(root, reason, outputs),
        hasSecrets ? null : failure);
  }

  /** The failure's message. Of a Python function's traceback, only the last line is the error. */
  public static String messageOf(Throwable failure) {
    String message = Objects.toString(failure.getMessage(), "");
    return failure instanceof PythonException
        ? message.strip().lines().reduce("", (line, next) -> next)
        : message;
  }

  private static String remedy(Throwable root, String reason, List<String> outputs) {
    if (root instanceof OutOfMemoryError) {
      return ". Raise OVERLAP_MEMORY, or on a cluster the memory of the executors or the driver.";
    }
    if (reason.contains("Class is not registered")) {
      return ". Add io.overlap.api.KryoClasses to spark.kryo.registrator.";
    }
    if (reason.contains("module java.base does not")) {
      return ". Give the driver the --add-opens options that conf/standalone.conf lists.";
    }
    // Spark's only message after it fails to reach a master. The details are in its log, which the
    // launcher hides.
    if (reason.endsWith("on a stopped SparkContext.")) {
      return " If Spark stopped by itself, check that the master is up and runs Spark "
          + package$.MODULE$.SPARK_VERSION()
          + ", as the driver does. --verbose shows Spark's log.";
    }
    return reason.contains("No space left on device") || reason.contains("Disk quota exceeded")
        ? whatIsFull(root, outputs)
        : "";
  }

  // The system's error names no file. Outputs are written through Hadoop, and scratch files are
  // not.
  private static String whatIsFull(Throwable root, List<String> outputs) {
    if (cameThrough(root, "org.apache.hadoop.fs.s3a.")) {
      return ". The disk on which uploads to S3 wait is full. Free some, or move them with --conf spark.hadoop.fs.s3a.buffer.dir=FOLDER.";
    }
    if (cameThrough(root, "org.apache.hadoop.fs.")
        || cameThrough(root, "io.overlap.output.publish.")) {
      return ". The disk that holds %s is full. Free some, or write elsewhere."
          .formatted(
              outputs.isEmpty()
                  ? "the output"
                  : Printable.withoutCredentials(String.join(" or ", outputs)));
    }
    return ". The scratch disk is full. Free some, or move the scratch files with --conf spark.local.dir=FOLDER.";
  }

  private static boolean cameThrough(Throwable failure, String packageName) {
    return Stream.of(failure.getStackTrace())
        .anyMatch(frame -> frame.getClassName().startsWith(packageName));
  }

  private static OverlapException printable(OverlapException failure, List<Input> inputs) {
    String message = Printable.withoutCredentials(String.valueOf(failure.getMessage()));
    for (Input input : inputs) {
      if (input.attachment().orElse(null) instanceof File copyOfPipe) {
        message = message.replace(copyOfPipe.toString(), input.location());
      }
    }
    if (message.equals(failure.getMessage())) {
      return failure;
    }
    // The cause is dropped, as it would repeat the credentials.
    return failure instanceof UsageException
        ? new UsageException(message)
        : new OverlapException(message);
  }
}
