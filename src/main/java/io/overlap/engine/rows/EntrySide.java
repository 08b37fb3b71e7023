package io.overlap.engine.rows;

import io.overlap.engine.Side;
import io.overlap.kernel.keys.KeyBatch;
import io.overlap.spark.Run;
import io.overlap.spark.task.Picker;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows are compared.
 *
 * @param side an entry of {@link RowChanges} for each row
 * @param pickers for each partition of the side, one that reads its entries again by their index
 */
public record EntrySide(Side side, Supplier<JavaRDD<Picker<KeyBatch>>> pickers) {
  /**
   * These entries, persisted on the executors' disks at their first reading if they could change.
   */
  public EntrySide repeatable(Run run) {
    if (side.isRepeatable()) {
      return this;
    }
    Side copy = side.persisted(run);
    return new EntrySide(
        copy,
        () ->
            copy.keys()
                .mapPartitions(all -> List.<Picker<KeyBatch>>of(new Batches(all)).iterator()));
  }

  private static final class Batches implements Picker<KeyBatch> {
    private final Iterator<KeyBatch> batches;
    private final KeyBatch one = new KeyBatch();
    private KeyBatch batch = new KeyBatch();
    private int first;
    private int size;

    Batches(Iterator<KeyBatch> batches) {
      this.batches = batches;
    }

    @Override
    public @Nullable KeyBatch at(int index) {
      while (index - first >= size) {
        if (!batches.hasNext()) {
          return null;
        }
        first += size;
        batch = batches.next();
        size = batch.size();
      }
      one.borrow(batch.bytes());
      one.addSlice(batch.offset(index - first), batch.length(index - first));
      return one;
    }

    @Override
    public void close() {}
  }
}
