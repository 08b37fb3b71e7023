package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.GuardException;
import io.overlap.model.OverlapException;
import io.overlap.model.Printable;
import io.overlap.model.UsageException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line: turns arguments into a call of the API, and its outcome into an exit code. */
public final class Main {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;
  private static final int GUARD_TRIPPED = 3;

  // After a misspelt --option, its KEY=VALUE is quoted as an argument that nothing takes.
  private static final Pattern ASSIGNED_VALUE = Pattern.compile("(?<='[\\w.-]{1,99}=)[^']+");

  private Main() {}

  public static void main(String[] arguments) {
    var err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    int exitCode = run(arguments, new StandardOutput(), err);
    // A cluster manager takes any System.exit for a failure, and a return for success.
    if (!"cluster".equals(System.getProperty("spark.submit.deployMode"))) {
      System.exit(exitCode);
    } else if (exitCode != 0) {
      throw new OverlapException("Overlap ended with code " + exitCode + "; the reason is above.");
    }
  }

  /** Runs one command and returns its exit code. A Spark session that exists is used and kept. */
  public static int run(String[] arguments, OutputStream out, PrintStream err) {
    var root = new RootCommand(out, err);
    try {
      return new CommandLine(root)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setExpandAtFiles(false)
          .setUsageHelpWidth(100)
          .setOut(new PrintWriter(out, true, UTF_8))
          .setErr(new PrintWriter(err, true, UTF_8))
          .setParameterExceptionHandler((mistake, all) -> refuse(mistake, root.console()))
          .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure, root.console()))
          .execute(arguments);
    } finally {
      root.console().close();
    }
  }

  private static int refuse(ParameterException mistake, Console console) {
    CommandLine command = mistake.getCommandLine();
    console.complain(
        mistake.getCause() instanceof UsageException known
            ? (mistake.getArgSpec() instanceof CommandLine.Model.OptionSpec option
                    ? option.longestName() + ": "
                    : "")
                + known.getMessage()
            : ASSIGNED_VALUE.matcher(String.valueOf(mistake.getMessage())).replaceAll("***"));
    UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
    command.getErr().printf("See '%s --help'.%n", command.getCommandSpec().qualifiedName());
    return WRONG_USAGE;
  }

  private static int fail(Exception failure, Console console) {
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
