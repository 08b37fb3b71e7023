package io.overlap.input;

import io.overlap.kernel.KeyBatch;
import io.overlap.model.Input;
import io.overlap.spark.Run;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** Text files in which each line is a key. */
final class TextSource implements Source {
  private final Run run;
  private final Input input;
  private final InputFiles files;
  private final int maxKeyBytes;

  TextSource(Run run, Input input, InputFiles files, int maxKeyBytes) {
    this.run = run;
    this.input = input;
    this.files = files;
    this.maxKeyBytes = maxKeyBytes;
  }

  @Override
  public String name() {
    return input.location();
  }

  @Override
  public Optional<InputFiles> files() {
    return Optional.of(files);
  }

  @Override
  public long estimatedBytes() {
    return Splits.estimatedBytes(files.files());
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }

  @Override
  public boolean isCheapToRead() {
    return files.files().stream().noneMatch(Splits::isCompressed);
  }

  @Override
  public JavaRDD<BatchReader<KeyBatch>> keyReaders(long splitBytes) {
    return readers(splitBytes, KeyReader::new);
  }

  /** Makes something of a piece's lines, inside a task. */
  interface LineUse<B> extends Serializable {
    BatchReader<B> over(LineReader lines);
  }

  <B> JavaRDD<BatchReader<B>> readers(long splitBytes, LineUse<B> use) {
    return Splits.readers(
        run,
        files.files(),
        splitBytes,
        PieceStream.cut(input.encoding()),
        opener(run.storage(), input, maxKeyBytes, use));
  }

  private static <B> Splits.PieceOpener<B> opener(
      Storage storage, Input input, int maxKeyBytes, LineUse<B> use) {
    return (piece, counts) -> {
      var limit = new LineReader.LineLimit(maxKeyBytes, "--max-key-size");
      return use.over(new LineReader(storage, piece, input, limit, counts));
    };
  }

  private record KeyReader(LineReader lines) implements BatchReader<KeyBatch> {
    @Override
    public @Nullable KeyBatch next() throws IOException {
      KeyBatch keys = lines.next();
      if (keys != null) {
        counts().paddedKeys += countPadded(keys);
      }
      return keys;
    }

    @Override
    public ReadCounts counts() {
      return lines.counts();
    }

    @Override
    public void close() throws IOException {
      lines.close();
    }

    private static int countPadded(KeyBatch keys) {
      byte[] bytes = keys.bytes();
      int padded = 0;
      for (int i = 0; i < keys.size(); i++) {
        int offset = keys.offset(i);
        if (isBlank(bytes[offset]) || isBlank(bytes[offset + keys.length(i) - 1])) {
          padded++;
        }
      }
      return padded;
    }

    private static boolean isBlank(byte character) {
      return character == ' ' || character == '\t';
    }
  }
}
