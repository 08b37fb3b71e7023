package io.overlap.cli;

import io.overlap.model.BadRecords;
import io.overlap.model.Input;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that say how inputs are read. */
final class InputOptions {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The charset of text, or 'bytes'. Default: UTF-8.")
  String encoding = "UTF-8";

  @Option(names = "--bad-records", paramLabel = "ACTION", description = "fail (default) or skip.")
  BadRecords badRecords = BadRecords.FAIL;

  /** An input for each location; the first is the left side. */
  List<Input> inputs(List<String> locations) {
    return locations.stream()
        .map(location -> Input.of(location).withEncoding(encoding).withBadRecords(badRecords))
        .toList();
  }
}
