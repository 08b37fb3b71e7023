package io.overlap.cli.commands;

import io.overlap.api.BitmapHandle;
import io.overlap.api.Overlap;
import io.overlap.cli.console.Console;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.store.IntegerSetFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The saved integer set that a command asks about. */
final class BitmapFile {
  @Parameters(index = "0", paramLabel = "FILE", description = "A saved integer set.")
  String location;

  @Option(
      names = "--set-format",
      paramLabel = "FORMAT",
      description = "roaring or roaring64. Default: roaring64 if the name ends in .roaring64.")
  @Nullable RoaringFormat format;

  interface Reading<T> {
    T from(IntegerSetFile file) throws IOException;
  }

  BitmapHandle handle(Overlap overlap) {
    BitmapHandle named = overlap.bitmap(location);
    return format == null ? named : named.withFormat(format);
  }

  /** Reads the file in this process. */
  <T> T read(Console console, Reading<T> reading) {
    try (IntegerSetFile file =
        console.isPlainlyLocal(location) && Files.isRegularFile(Path.of(location))
            ? IntegerSetFile.open(Path.of(location), localFormat())
            : handle(console.overlap()).open()) {
      return reading.from(file);
    } catch (IOException failure) {
      throw new UsageException(
          "Cannot read %s: %s".formatted(location, failure.getMessage()), failure);
    }
  }

  private RoaringFormat localFormat() {
    return format == null ? RoaringFormat.ofFileName(location) : format;
  }
}
