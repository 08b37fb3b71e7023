package io.overlap.cli.options;

import picocli.CommandLine.Option;

/** The flag that asks for the plan in place of the result. */
public final class ExplainOption {
  @Option(names = "--explain", description = "Print the plan, and neither run nor write anything.")
  public boolean isGiven;
}
