package io.overlap.job.lifecycle;

import io.overlap.model.Report;
import java.io.IOException;

/** A place where a job stages a result. Nobody else sees it there until the guards have passed. */
public interface Destination extends AutoCloseable {
  /** Adds what needs the finished {@code report}, and throws if publishing would fail. */
  default void complete(Report report) throws IOException {}

  /** Puts a path in place. */
  default void publish() throws IOException {}

  /** Hands the result to the caller, after the paths that were claimed before this are in place. */
  default void deliver() throws IOException {}

  /** Whether it is published even if a guard trips. */
  default boolean explainsGuards() {
    return false;
  }

  /** Throws if another run has stopped this one from publishing here. */
  default void checkNotAborted() {}

  /** Whether the caller now owns what Spark holds for the job. */
  default boolean holdsRun() {
    return false;
  }

  /** Discards whatever was not published. */
  @Override
  default void close() {}
}
