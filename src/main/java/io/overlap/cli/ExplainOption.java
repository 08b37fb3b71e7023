package io.overlap.cli;

import picocli.CommandLine.Option;

/** The flag that asks for the plan in place of the result. */
final class ExplainOption {
  @Option(names = "--explain", description = "Print the plan, and neither run nor write anything.")
  boolean isGiven;
}
