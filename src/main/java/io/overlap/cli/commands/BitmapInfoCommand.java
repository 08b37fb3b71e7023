package io.overlap.cli.commands;

import io.overlap.model.BitmapInfo;
import io.overlap.report.BitmapTable;
import io.overlap.store.IntegerSetFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "info",
    description = "Check a saved integer set and give its figures, without Spark.")
final class BitmapInfoCommand extends Subcommand {
  @Mixin BitmapFile set;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  public void run() {
    BitmapInfo info = set.read(console(), IntegerSetFile::info);
    console().print(json ? BitmapTable.json(info) : BitmapTable.of(info));
  }
}
