package io.overlap.cli.commands;

import io.overlap.cli.console.Console;
import io.overlap.model.UsageException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The list of commands, and the options that all of them take. */
@Command(
    name = "overlap",
    description = "Set operations on datasets far larger than memory, on Apache Spark.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = RootCommand.Version.class,
    subcommands = {
      IntersectCommand.class,
      SubtractCommand.class,
      UnionCommand.class,
      OccursCommand.class,
      CountCommand.class,
      DedupeCommand.class,
      DiffCommand.class,
      UnseenCommand.class,
      ForgetCommand.class,
      CompareCommand.class,
      BloomCommand.class,
      BitmapCommand.class,
      GenerateCommand.class,
    },
    footer = {
      "%nExit codes: 0 done, 1 the job failed, 2 wrong usage or bad input, 3 a guard tripped."
    })
public final class RootCommand implements Console.Holder {
  private final Console console;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  public RootCommand(OutputStream out, PrintStream err) {
    console = new Console(out, err);
  }

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      scope = ScopeType.INHERIT,
      description = "A Spark setting. Repeatable.")
  void addSparkSettings(Map<String, String> settings) {
    console.addSparkSettings(settings);
  }

  // A launcher takes these options out, since the jars must be known before the JVM starts.
  @Option(
      names = "--jars",
      paramLabel = "A.jar,B.jar",
      scope = ScopeType.INHERIT,
      description =
          "Jars for Spark, such as a JDBC driver. With spark-submit, it goes before the jar.")
  @SuppressWarnings("DoNotCallSuggester") // Only picocli calls it.
  void refuseJars(String jars) {
    throw new UsageException(
        "--jars is read before Overlap starts. Give it to spark-submit before Overlap's jar, or to the"
            + " launcher on the command line and not in an @FILE.");
  }

  @Option(
      names = {"--packages", "--repositories"},
      paramLabel = "LIST",
      scope = ScopeType.INHERIT,
      description =
          "As for spark-submit. Only the Python package's overlap command takes them here.")
  @SuppressWarnings("DoNotCallSuggester") // Only picocli calls it.
  void refusePackages(String packages) {
    throw new UsageException(
        "Packages are fetched before Overlap starts. Give --packages and --repositories to"
            + " spark-submit before Overlap's jar, or to the Python package's overlap command outside"
            + " an @FILE. Other launchers take local jars with --jars.");
  }

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Show Spark's log, and a stack trace on failure.")
  void setVerbose(boolean verbose) {
    if (verbose) {
      console.beVerbose();
    }
  }

  @Override
  public Console console() {
    return console;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = RootCommand.class.getPackage().getImplementationVersion();
      return new String[] {"overlap " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
