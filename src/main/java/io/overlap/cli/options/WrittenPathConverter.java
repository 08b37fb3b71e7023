package io.overlap.cli.options;

import io.overlap.cli.console.Pipes;
import io.overlap.model.UsageException;
import picocli.CommandLine.ITypeConverter;

/** Refuses the names that would be written as something other than what they suggest. */
public final class WrittenPathConverter implements ITypeConverter<String> {
  @Override
  public String convert(String path) {
    if (path.equals("-")) {
      throw new UsageException(
          "'-' does not stand for stdout. Name a path, or leave -o out to print a result's keys.");
    }
    if (path.matches("(?i).*\\.(xlsx?|ods)")) {
      throw new UsageException(
          "spreadsheets cannot be written. Name a .csv file, and add --output-format csv-excel.");
    }
    if (Pipes.isStdout(path) || Pipes.isPipeOrDevice(path)) {
      throw new UsageException(
          "%s is a pipe or a device, and this option needs a file or a folder.".formatted(path));
    }
    return path;
  }

  /** For a result, which can also be printed. */
  static final class OrPipe implements ITypeConverter<String> {
    @Override
    public String convert(String path) {
      return Pipes.isStdout(path) || Pipes.isPipeOrDevice(path)
          ? path
          : new WrittenPathConverter().convert(path);
    }
  }
}
