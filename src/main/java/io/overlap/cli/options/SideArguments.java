package io.overlap.cli.options;

import io.overlap.model.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The inputs A, B and {@code --with} of intersect, subtract and compare. */
public final class SideArguments {
  @Parameters(index = "0", paramLabel = "A", description = "A file, a folder or a quoted glob.")
  String first;

  @Parameters(index = "1", paramLabel = "B", description = "The second input.")
  String second;

  @Parameters(index = "2..*", hidden = true)
  List<String> surplus = new ArrayList<>();

  @Option(names = "--with", paramLabel = "C", description = "A further input. Repeatable.")
  List<String> others = new ArrayList<>();

  public List<String> locations() {
    // A glob that the shell expanded would silently change the operation.
    if (!surplus.isEmpty()) {
      throw new UsageException(
          ("Expected two inputs, and got %d. If the shell expanded a glob, quote the glob or name"
                  + " the folder. Add further sides with --with.")
              .formatted(2 + surplus.size()));
    }
    return Stream.concat(Stream.of(first, second), others.stream()).toList();
  }
}
