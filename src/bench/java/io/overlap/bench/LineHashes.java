package io.overlap.bench;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.overlap.generator.Rows;
import io.overlap.generator.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/** A 64-bit hash for each line of a result. None of Overlap's readers takes part. */
final class LineHashes {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private LineHashes() {}

  static LongStream ofFiles(Path folder) throws IOException {
    return Datasets.parts(folder).parallelStream().mapMultiToLong(LineHashes::hashFile);
  }

  static LongStream ofRows(Rows rows) {
    return LongStream.range(0, Trial.CORES)
        .parallel()
        .mapMulti((part, sink) -> hashRows(rows, rows.part((int) part, Trial.CORES), sink));
  }

  private static void hashRows(Rows rows, Rows.Cursor cursor, LongConsumer sink) {
    Spelling spelling = rows.spelling();
    long[] values = new long[1024];
    byte[] key = new byte[Spelling.ROOM_BYTES];
    for (int count = cursor.read(values); count > 0; count = cursor.read(values)) {
      for (int i = 0; i < count; i++) {
        sink.accept(HASHER.hashBytesToLong(key, 0, spelling.write(values[i], key, 0)));
      }
    }
  }

  private static void hashFile(Path file, LongConsumer sink) {
    byte[] bytes = new byte[1 << 18];
    int kept = 0;
    try (InputStream in = Files.newInputStream(file)) {
      for (int read; (read = in.readNBytes(bytes, kept, bytes.length - kept)) > 0; ) {
        int end = kept + read;
        int rest = hashLines(bytes, end, sink);
        kept = end - rest;
        System.arraycopy(bytes, rest, bytes, 0, kept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (kept > 0) {
      sink.accept(HASHER.hashBytesToLong(bytes, 0, kept));
    }
  }

  /** Returns the start of the line that has not ended yet. */
  private static int hashLines(byte[] bytes, int end, LongConsumer sink) {
    int start = 0;
    for (int i = 0; i < end; i++) {
      if (bytes[i] == '\n') {
        sink.accept(HASHER.hashBytesToLong(bytes, start, i - start));
        start = i + 1;
      }
    }
    return start;
  }
}
