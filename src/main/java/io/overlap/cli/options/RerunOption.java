package io.overlap.cli.options;

import io.overlap.cli.console.Console;
import io.overlap.cli.console.Pipes;
import io.overlap.model.Options;
import io.overlap.model.UsageException;
import io.overlap.report.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** The flag that makes a second run of a finished job succeed at once. */
public final class RerunOption {
  // Any option that is not listed is part of the signature, so a new one can only cause a job to
  // run again.
  private static final Set<String> WITHOUT_EFFECT_ON_OUTPUT =
      Set.of(
          "--skip-existing",
          "--overwrite",
          "--report",
          "--count",
          "--json",
          "--verbose",
          "--conf",
          "--buckets",
          "--bucket-memory",
          "--split-size",
          "--max-scratch",
          "--prefilter");
  private static final Pattern OF_SQL =
      Pattern.compile(
          "spark\\.sql\\.(ansi\\..*|legacy\\..*|caseSensitive|timestampType|session\\.timeZone)");

  @Spec CommandSpec spec;

  @Option(
      names = "--skip-existing",
      description = "Succeed at once if -o is complete, and of the same options and input files.")
  boolean skipExisting;

  public Options applyTo(Options options) {
    ParseResult parsed = spec.commandLine().getParseResult();
    String output = parsed.matchedOptionValue("--output", "/dev/stdout");
    if (Pipes.isStdout(output) || Pipes.isPipeOrDevice(output)) {
      if (skipExisting) {
        throw new UsageException("--skip-existing looks for an earlier output. Name one with -o.");
      }
      return options;
    }
    Options signed = options.withSignature(signature(parsed));
    return skipExisting ? signed.withSkipExisting() : signed;
  }

  private String signature(ParseResult parsed) {
    Map<String, List<String>> given = new TreeMap<>();
    parsed
        .matchedPositionals()
        .forEach(each -> given.put(each.index().toString(), each.originalStringValues()));
    parsed
        .matchedOptions()
        .forEach(each -> given.put(each.longestName(), each.originalStringValues()));
    given.keySet().removeAll(WITHOUT_EFFECT_ON_OUTPUT);
    if (given.keySet().stream().anyMatch(name -> name.matches(".*-(where|key-expr|order-by)"))) {
      given.putAll(sqlSettings());
    }
    return Json.of(given);
  }

  /** The settings that decide what an expression gives. */
  private Map<String, List<String>> sqlSettings() {
    Map<String, List<String>> settings = new HashMap<>();
    Console.of(spec)
        .sessionSettings()
        .forEach(
            (name, value) -> {
              if (OF_SQL.matcher(name).matches()) {
                settings.put(name, List.of(value));
              }
            });
    return settings;
  }
}
