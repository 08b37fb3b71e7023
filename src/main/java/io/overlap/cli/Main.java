package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.cli.commands.RootCommand;
import io.overlap.cli.console.Console;
import io.overlap.cli.console.StandardOutput;
import io.overlap.cli.console.StandardStreams;
import io.overlap.cli.options.InputOptions;
import io.overlap.model.GuardException;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.report.ComparisonTable;
import io.overlap.report.Summary;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line: turns arguments into a call of the API, and its outcome into an exit code. */
public final class Main {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;
  private static final int GUARD_TRIPPED = 3;

  private Main() {}

  public static void main(String[] arguments) {
    var root = new RootCommand(new StandardOutput(), StandardStreams.err());
    int exitCode = run(root, arguments);
    StandardStreams.markEnd();
    // A cluster manager treats any System.exit as a failure, and a return as success.
    if (!"cluster".equals(System.getProperty("spark.submit.deployMode"))) {
      System.exit(exitCode);
    } else if (exitCode != 0) {
      throw new OverlapException(
          "Overlap ended with code %d. %s".formatted(exitCode, root.console().complaint()));
    }
  }

  /** Runs one command and returns its exit code. A Spark session that exists is used and kept. */
  public static int run(String[] arguments, OutputStream out, PrintStream err) {
    return run(new RootCommand(out, err), arguments);
  }

  private static int run(RootCommand root, String[] arguments) {
    try (Console console = root.console()) {
      int exitCode = execute(root, arguments);
      // YARN fails an application whose driver ends without ever starting Spark.
      if (exitCode == 0 && isDriverOnYarn()) {
        console.spark().session();
      }
      return exitCode;
    }
  }

  static int execute(RootCommand root, String[] arguments) {
    Console console = root.console();
    CommandLine parser =
        new CommandLine(root)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setAllowOptionsAsOptionParameters(console.caller().isPresent())
            .setAllowSubcommandsAsOptionParameters(console.caller().isPresent())
            .setUsageHelpWidth(100)
            .setOut(new PrintWriter(console.out(), true, UTF_8))
            .setErr(new PrintWriter(console.err(), true, UTF_8))
            .setParameterExceptionHandler((mistake, all) -> refuse(mistake, console))
            .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure, console));
    try {
      String[] expanded = ArgumentFiles.expand(parser, arguments);
      InputOptions.declareNumbered(parser.getCommandSpec(), expanded);
      return parser.execute(expanded);
    } catch (UsageException unreadable) {
      return fail(unreadable, console);
    }
  }

  private static boolean isDriverOnYarn() {
    return "cluster".equals(System.getProperty("spark.submit.deployMode"))
        && "yarn".equals(System.getProperty("spark.master"));
  }

  private static int refuse(ParameterException mistake, Console console) {
    CommandLine command = mistake.getCommandLine();
    console.complain(Mistakes.explain(mistake));
    UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
    command.getErr().printf("See '%s --help'.%n", command.getCommandSpec().qualifiedName());
    return WRONG_USAGE;
  }

  static int fail(Exception failure, Console console) {
    if (failure instanceof GuardException tripped) {
      tripped.report().ifPresent(console::keep);
      tripped
          .report()
          .filter(report -> report.regions() != null)
          .map(report -> ComparisonTable.of(report.inputs(), report.comparison()))
          .ifPresent(table -> table.lines().forEach(console::tell));
      tripped.report().map(Summary::differences).ifPresent(lines -> lines.forEach(console::tell));
      Summary.warnings(tripped.warnings()).forEach(console::tell);
    }
    console.complain(
        failure instanceof OverlapException
            ? String.valueOf(failure.getMessage())
            : "The job failed: " + Printable.withoutCredentials(failure.toString()));
    console.trace(failure);
    if (failure instanceof GuardException) {
      return GUARD_TRIPPED;
    }
    return failure instanceof UsageException ? WRONG_USAGE : FAILED;
  }
}
