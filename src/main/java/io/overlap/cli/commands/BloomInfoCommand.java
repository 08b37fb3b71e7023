package io.overlap.cli.commands;

import io.overlap.model.FilterInfo;
import io.overlap.report.FilterTable;
import io.overlap.report.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "info", description = "The figures of a saved filter, without Spark.")
final class BloomInfoCommand extends Subcommand {
  @Parameters(paramLabel = "FILTER", description = "A saved filter.")
  String filter;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Option(names = "--check", description = "Read the whole filter, and exit 2 if it is damaged.")
  boolean check;

  @Override
  public void run() {
    FilterInfo info =
        FilterAccess.read(
            console(),
            filter,
            file -> {
              if (check) {
                file.check();
              }
              return file.info();
            });
    console().print(json ? Json.of(info) : FilterTable.of(info));
  }
}
