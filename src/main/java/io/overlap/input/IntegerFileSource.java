package io.overlap.input;

import io.overlap.kernel.DecimalKeys;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.model.Input;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Files whose keys are read as values. Their text form is made from those. */
abstract class IntegerFileSource implements Source {
  /** The length of a typical 32-bit value as a line of text. */
  static final int LINE_BYTES_32 = 11;

  private final Input input;
  private final InputFiles files;

  IntegerFileSource(Input input, InputFiles files) {
    this.input = input;
    this.files = files;
  }

  @Override
  public final String name() {
    return input.location();
  }

  @Override
  public final Optional<InputFiles> files() {
    return Optional.of(files);
  }

  @Override
  public final boolean isRepeatable() {
    return true;
  }

  @Override
  public final boolean isCheapToRead() {
    return files.files().stream().noneMatch(Splits::isCompressed);
  }

  @Override
  public final boolean hasIntegerKeys() {
    return true;
  }

  @Override
  public final JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes) {
    return valueReaders(splitBytes).map(values -> new DecimalReader(values, new DecimalKeys()));
  }

  private record DecimalReader(BatchReader<ValueBatch> values, DecimalKeys decimals)
      implements BatchReader<KeyBatch> {
    @Override
    public @Nullable KeyBatch next() throws IOException {
      ValueBatch batch = values.next();
      return batch == null ? null : decimals.of(batch);
    }

    @Override
    public ReadCounts counts() {
      return values.counts();
    }

    @Override
    public void close() throws IOException {
      values.close();
    }
  }
}
