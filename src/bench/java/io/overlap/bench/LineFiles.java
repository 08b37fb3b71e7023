package io.overlap.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.generator.Rows;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Writes generated rows as files of {@link Line}s, without Spark. */
final class LineFiles {
  private static final long ROWS_PER_FILE = 5_000_000;
  private static final int BUFFER_BYTES = 1 << 18;

  private LineFiles() {}

  static void write(Rows rows, InputFormat format, Path folder) throws IOException {
    Files.createDirectories(folder);
    int parts = Math.toIntExact(Math.max(0, rows.count() - 1) / ROWS_PER_FILE + 1);
    IntStream.range(0, parts)
        .parallel()
        .forEach(part -> writePart(rows, format, part, parts, folder));
  }

  private static void writePart(Rows rows, InputFormat format, int part, int parts, Path folder) {
    Path file = folder.resolve(String.format(Locale.ROOT, "part-%05d.%s", part, suffix(format)));
    try (OutputStream out = open(file, format)) {
      if (format == InputFormat.CSV) {
        out.write((Line.CSV_HEADER + "\n").getBytes(UTF_8));
      }
      Line.forEach(rows, format, part, parts, line -> writeLine(line, out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void writeLine(Line line, OutputStream out) {
    try {
      out.write(line.bytes(), 0, line.length());
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String suffix(InputFormat format) {
    return switch (format) {
      case TEXT -> "txt";
      case GZIP -> "txt.gz";
      case CSV -> "csv";
      case JSONL -> "jsonl";
      default -> throw new IllegalArgumentException(format + " is no format of lines");
    };
  }

  private static OutputStream open(Path file, InputFormat format) throws IOException {
    OutputStream out = Files.newOutputStream(file);
    return new BufferedOutputStream(
        format == InputFormat.GZIP ? new FastGzip(out) : out, BUFFER_BYTES);
  }

  /** Compresses as {@code gzip -1} does, to keep generating quick. */
  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream out) throws IOException {
      super(out, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
