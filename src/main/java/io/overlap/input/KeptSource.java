package io.overlap.input;

import io.overlap.kernel.Block;
import io.overlap.kernel.Decimals;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.RowBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.model.internal.KeySchema;
import io.overlap.spark.Run;
import io.overlap.spark.Tasks;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * A source that might read differently a second time, with its rows copied to the executors' disks
 * at their first reading. Its splits are fixed.
 */
public final class KeptSource implements Source {
  private final Source original;
  // Each partition: a Block for every batch of rows, then their ReadCounts.
  private final JavaRDD<Serializable> kept;

  public KeptSource(Run run, Source original, JavaRDD<BatchReader<RowBatch>> rowReaders) {
    this.original = original;
    kept = run.keep(rowReaders.flatMap(KeptSource::copy));
  }

  @Override
  public String name() {
    return original.name();
  }

  @Override
  public Optional<InputFiles> files() {
    return original.files();
  }

  @Override
  public long estimatedBytes() {
    return original.estimatedBytes();
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }

  @Override
  public boolean isCheapToRead() {
    return false;
  }

  @Override
  public boolean hasIntegerKeys() {
    return original.hasIntegerKeys();
  }

  @Override
  public KeySchema key() {
    return original.key();
  }

  @Override
  public String format() {
    return original.format();
  }

  public JavaRDD<BatchReader<RowBatch>> rowReaders() {
    return readers(rows -> rows);
  }

  @Override
  public JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes) {
    return readers(KeptSource::presentKeys);
  }

  @Override
  public JavaRDD<BatchReader<ValueBatch>> valueReaders(long splitBytes) {
    return readers(rows -> values(presentKeys(rows)));
  }

  private interface View<B> extends Function<RowBatch, B>, Serializable {}

  private <B> JavaRDD<BatchReader<B>> readers(View<B> view) {
    return kept.mapPartitions(
        elements -> List.<BatchReader<B>>of(new Reader<>(elements, view)).iterator());
  }

  private static Iterator<Serializable> copy(BatchReader<RowBatch> reader) {
    Tasks.closeAtEnd(reader);
    boolean[] ended = {false};
    return Tasks.iterate(
        () -> {
          if (ended[0]) {
            return null;
          }
          RowBatch rows = reader.next();
          ended[0] = rows == null;
          return rows == null ? reader.counts() : rows.pack();
        });
  }

  private static KeyBatch presentKeys(RowBatch rows) {
    KeyBatch keys = rows.keys();
    int present = 0;
    for (int i = 0; i < keys.size(); i++) {
      keys.move(i, present);
      present += keys.length(i) > 0 ? 1 : 0;
    }
    keys.truncate(present);
    return keys;
  }

  private static ValueBatch values(KeyBatch keys) {
    var values = new ValueBatch();
    for (int i = 0; i < keys.size(); i++) {
      Decimals.parse(keys.bytes(), keys.offset(i), keys.length(i), values.values(), i);
    }
    values.setSize(keys.size());
    return values;
  }

  private static final class Reader<B> implements BatchReader<B> {
    private final Iterator<Serializable> elements;
    private final View<B> view;
    private final RowBatch rows = new RowBatch();
    private ReadCounts counts = new ReadCounts();

    Reader(Iterator<Serializable> elements, View<B> view) {
      this.elements = elements;
      this.view = view;
    }

    @Override
    public @Nullable B next() {
      while (elements.hasNext()) {
        Serializable element = elements.next();
        if (element instanceof Block block) {
          return view.apply(rows.unpack(block));
        }
        counts = (ReadCounts) element;
      }
      return null;
    }

    @Override
    public ReadCounts counts() {
      return counts;
    }

    @Override
    public void close() {}
  }
}
