package io.overlap.spark.task;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads chosen rows of one partition inside a task, and passes over the others at little cost. */
public interface Picker<B> extends Closeable {
  /**
   * A batch of the one row at {@code index}, valid until the next call; null if there are fewer
   * rows. Each index must be higher than the one before.
   */
  @Nullable B at(int index) throws IOException;

  /** This picker with each batch changed. */
  default <C> Picker<C> map(Function<B, C> change) {
    Picker<B> unchanged = this;
    return new Picker<>() {
      @Override
      public @Nullable C at(int index) throws IOException {
        B batch = unchanged.at(index);
        return batch == null ? null : change.apply(batch);
      }

      @Override
      public void close() throws IOException {
        unchanged.close();
      }
    };
  }
}
