package io.overlap.spark.task;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Helpers for code that runs inside a Spark task. */
public final class Tasks {
  private Tasks() {}

  /** Gives elements one at a time, then null. */
  @FunctionalInterface
  public interface Producer<T> {
    @Nullable T next() throws IOException;
  }

  /** Closes {@code resource} when this task ends, however it ends. It may be closed earlier too. */
  public static <T extends AutoCloseable> T closeAtEnd(T resource) {
    TaskCompletionListener close =
        context -> {
          try {
            resource.close();
          } catch (Exception failure) {
            throw new IllegalStateException("Could not release a task's resources.", failure);
          }
        };
    TaskContext.get().addTaskCompletionListener(close);
    return resource;
  }

  /** Throws if Spark wants this task to stop. Long loops call it once a batch. */
  public static void checkNotKilled() {
    TaskContext.get().killTaskIfInterrupted();
  }

  /** Each of {@code elements} after {@code change}, which may hold the task's state. */
  public static <I, O> Iterator<O> map(Iterator<I> elements, Function<I, O> change) {
    return iterate(() -> elements.hasNext() ? change.apply(elements.next()) : null);
  }

  /** The elements of {@code first}, and then those of {@code second}. */
  public static <T> Iterator<T> concat(Iterator<T> first, Iterator<T> second) {
    return iterate(() -> first.hasNext() ? first.next() : second.hasNext() ? second.next() : null);
  }

  /** A lazy iterator over {@code producer}, which is not asked again after its first null. */
  public static <T> Iterator<T> iterate(Producer<T> producer) {
    return new Iterator<>() {
      private @Nullable T ready;
      private boolean ended;

      @Override
      public boolean hasNext() {
        if (ready == null && !ended) {
          checkNotKilled();
          try {
            ready = producer.next();
          } catch (IOException failure) {
            throw new UncheckedIOException(failure);
          }
          ended = ready == null;
        }
        return !ended;
      }

      @Override
      public T next() {
        T element = hasNext() ? ready : null;
        if (element == null) {
          throw new NoSuchElementException();
        }
        ready = null;
        return element;
      }
    };
  }
}
