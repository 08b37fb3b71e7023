package io.overlap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.generator.Rows;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** A 64-bit hash for each line of a result. None of Overlap's readers takes part. */
final class LineHashes {
  /** The hash of one line. */
  interface Hasher {
    long hash(byte[] bytes, int start, int length);
  }

  static final Hasher DEFAULT = Hashing.komihash5_0()::hashBytesToLong;

  private LineHashes() {}

  static long of(String line) {
    byte[] bytes = line.getBytes(UTF_8);
    return DEFAULT.hash(bytes, 0, bytes.length);
  }

  static LongStream ofFiles(Path folder) throws IOException {
    return ofFiles(folder, DEFAULT);
  }

  /** One thread passes all the lines of a file to the hasher, in order. */
  static LongStream ofFiles(Path folder, Hasher hasher) throws IOException {
    return Datasets.parts(folder).parallelStream()
        .mapMultiToLong((file, sink) -> hashFile(file, hasher, sink));
  }

  static LongStream ofRows(Rows rows) {
    return ofRows(rows, InputFormat.TEXT, value -> true, DEFAULT);
  }

  /** The lines that the rows have in a format, for the rows whose key's value is {@code kept}. */
  static LongStream ofRows(Rows rows, InputFormat format, LongPredicate kept, Hasher hasher) {
    return LongStream.range(0, Trial.CORES)
        .parallel()
        .mapMulti(
            (part, sink) ->
                Line.forEach(
                    rows,
                    format,
                    (int) part,
                    Trial.CORES,
                    line -> {
                      if (kept.test(line.value())) {
                        sink.accept(hasher.hash(line.bytes(), 0, line.length()));
                      }
                    }));
  }

  private static void hashFile(Path file, Hasher hasher, LongConsumer sink) {
    byte[] bytes = new byte[1 << 18];
    int kept = 0;
    try (InputStream in = Files.newInputStream(file)) {
      for (int read; (read = in.readNBytes(bytes, kept, bytes.length - kept)) > 0; ) {
        int end = kept + read;
        int rest = hashLines(bytes, end, hasher, sink);
        kept = end - rest;
        System.arraycopy(bytes, rest, bytes, 0, kept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (kept > 0) {
      sink.accept(hasher.hash(bytes, 0, kept));
    }
  }

  /** Returns the start of the line that has not ended yet. */
  private static int hashLines(byte[] bytes, int end, Hasher hasher, LongConsumer sink) {
    int start = 0;
    for (int i = 0; i < end; i++) {
      if (bytes[i] == '\n') {
        sink.accept(hasher.hash(bytes, start, i - start));
        start = i + 1;
      }
    }
    return start;
  }
}
