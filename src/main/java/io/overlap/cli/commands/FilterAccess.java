package io.overlap.cli.commands;

import io.overlap.cli.console.Console;
import io.overlap.model.UsageException;
import io.overlap.report.FilterWarnings;
import io.overlap.store.BloomFilterFile;
import java.io.IOException;
import java.nio.file.Path;

/** Reads a saved filter in this process, and prints its warnings. */
final class FilterAccess {
  private FilterAccess() {}

  interface Reading<T> {
    T from(BloomFilterFile file) throws IOException;
  }

  static <T> T read(Console console, String location, Reading<T> reading) {
    try {
      BloomFilterFile file =
          console.isPlainlyLocal(location)
              ? BloomFilterFile.open(Path.of(location))
              : console.overlap().filter(location).open();
      FilterWarnings.of(file.info()).forEach(warning -> console.tell("Warning: " + warning));
      return reading.from(file);
    } catch (IOException failure) {
      throw new UsageException("Cannot read the filter " + location + ": " + failure, failure);
    }
  }
}
