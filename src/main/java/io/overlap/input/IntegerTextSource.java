package io.overlap.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.kernel.Decimals;
import io.overlap.kernel.Decimals.Outcome;
import io.overlap.kernel.KeyBatch;
import io.overlap.kernel.ValueBatch;
import io.overlap.model.Input;
import io.overlap.model.internal.Printable;
import io.overlap.spark.Run;
import java.io.IOException;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Text files in which each line is a signed 64-bit decimal. */
final class IntegerTextSource extends IntegerFileSource {
  private final TextSource text;

  IntegerTextSource(Run run, Input input, InputFiles files, int maxKeyBytes) {
    super(input, files);
    text = new TextSource(run, input, files, maxKeyBytes);
  }

  @Override
  public long estimatedBytes() {
    return text.estimatedBytes();
  }

  @Override
  public JavaRDD<BatchReader<ValueBatch>> valueReaders(long splitBytes) {
    return text.readers(splitBytes, lines -> new Parser(lines, new ValueBatch()));
  }

  private record Parser(LineReader reader, ValueBatch batch) implements BatchReader<ValueBatch> {
    @Override
    public @Nullable ValueBatch next() throws IOException {
      KeyBatch lines = reader.next();
      if (lines == null) {
        return null;
      }
      byte[] bytes = lines.bytes();
      long[] values = batch.values();
      int size = 0;
      for (int i = 0; i < lines.size(); i++) {
        Outcome outcome = Decimals.parse(bytes, lines.offset(i), lines.length(i), values, size);
        if (outcome == Outcome.INTEGER) {
          size++;
        } else {
          leaveOut(lines, i, outcome);
        }
      }
      batch.setSize(size);
      return batch;
    }

    @Override
    public ReadCounts counts() {
      return reader.counts();
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }

    private void leaveOut(KeyBatch lines, int line, Outcome outcome) {
      if (outcome == Outcome.BLANK) {
        counts().missingKeys++;
        return;
      }
      String fault =
          outcome == Outcome.OUT_OF_RANGE
              ? "is outside the signed 64-bit range"
              : "is not an integer";
      reader.reject(
          lines.state(line),
          Printable.excerpt(new String(lines.copyOf(line), UTF_8))
              + " "
              + fault
              + ". Correct it, compare the keys as text with a set command and no --integers");
    }
  }
}
