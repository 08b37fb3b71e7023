package io.overlap.bench;

import io.overlap.generator.Counts;
import io.overlap.generator.Generator;
import io.overlap.generator.Workload;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code scripts/bench}. */
@Command(
    name = "scripts/bench",
    description = "Times Overlap beside its peers, checks every answer and prints a table.",
    footer = {"", "scripts/bench run CLASS [ARGS] runs one benchmark class; jmh [ARGS] runs JMH."},
    sortOptions = false)
public final class Bench implements Callable<Integer> {
  @Option(
      names = "--jobs",
      split = ",",
      paramLabel = "JOB",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<Job> jobs = List.of(Job.values());

  @Option(
      names = "--tools",
      split = ",",
      paramLabel = "TOOL[:MEMORY]",
      description =
          "Any of overlap, baseline, spark, spark-join, spark-scan, spark-copy, duckdb,"
              + " duckdb-join, polars, sort, floor. Default: all."
              + " A tool's memory defaults to OVERLAP_MEMORY, or 1g.")
  private List<String> tools = Arrays.stream(Tool.values()).map(Tool::toString).toList();

  @Option(
      names = "--size",
      description = "Rows a side, as 2m, or a share of the workload's size. Default: 100%%.")
  private String size = "100%";

  @Option(names = "--repeats", description = "Runs of each tool; the median counts. Default: 1.")
  private int repeats = 1;

  @Option(
      names = "--once",
      split = ",",
      paramLabel = "TOOL",
      description = "Tools that run once, whatever --repeats says; peers means all but overlap.")
  private List<String> runOnce = List.of();

  @Option(names = "--timeout", description = "Seconds before a run is stopped. Default: 3600.")
  private long timeout = 3600;

  @Option(names = "--data", description = "A folder that keeps generated data between runs.")
  private @Nullable Path keptData;

  @Option(names = "--generate-only", description = "Write the jobs' inputs to --data, and stop.")
  private boolean generateOnly;

  @Option(
      names = "--baseline",
      paramLabel = "LAUNCHER",
      description = "The launcher of another build of Overlap, to run as the tool baseline.")
  private @Nullable Path baseline;

  @Option(names = "--python", description = "A Python that has Polars. Default: python3.")
  private String python = "python3";

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  @Parameters(paramLabel = "OPTION", description = "After --, further options for Overlap.")
  private List<String> overlapOptions = List.of();

  public static void main(String[] arguments) {
    CommandLine command = new CommandLine(new Bench());
    command.setExecutionExceptionHandler(
        (failure, line, parsed) -> {
          if (!(failure instanceof OverlapException)) {
            throw failure;
          }
          System.err.println(failure.getMessage());
          return failure instanceof UsageException ? 2 : 1;
        });
    System.exit(command.execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException, SQLException {
    checkOptions();
    List<Tool> unrepeated = runOnce.stream().flatMap(Bench::toolsNamed).toList();
    if (generateOnly) {
      generateInputs();
      return 0;
    }
    Programs programs = new Programs(overlapOptions, Optional.ofNullable(baseline), python);
    List<String> choices = availableTools(programs);
    Path work =
        keptData == null
            ? Files.createTempDirectory("overlap-bench")
            : Files.createTempDirectory(Files.createDirectories(keptData), "running");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(work)));

    Datasets.warmUp(Tool.LAUNCHER);
    if (baseline != null) {
      Datasets.warmUp(baseline.toString());
    }
    System.out.printf("Size %s, %d cores, median of %d.%n%n", size, Trial.CORES, repeats);
    runOnce.forEach(tool -> System.out.printf("Only one run of %s.%n%n", tool));
    System.out.println(Entrant.HEADER);
    boolean passed = true;
    for (Job job : jobs) {
      List<Entrant> entrants = entrants(job, choices);
      race(job, entrants, unrepeated, programs, work);
      rows(entrants).forEach(System.out::println);
      passed &= entrants.stream().noneMatch(Entrant::failsTheBenchmark);
    }
    return passed ? 0 : 1;
  }

  private void checkOptions() {
    if (repeats < 1 || timeout < 1) {
      throw new UsageException("--repeats and --timeout must be at least 1.");
    }
    if (!overlapOptions.isEmpty() && !overlapOptions.get(0).startsWith("-")) {
      throw new UsageException("Unexpected '" + overlapOptions.get(0) + "'. Name jobs by --jobs.");
    }
    if (baseline != null && !(Files.isRegularFile(baseline) && Files.isExecutable(baseline))) {
      throw new UsageException(
          "--baseline " + baseline + " is not a program. Name a checkout's scripts/overlap.");
    }
  }

  private static Stream<Tool> toolsNamed(String name) {
    return name.equals("peers")
        ? Arrays.stream(Tool.values()).filter(tool -> tool != Tool.OVERLAP)
        : Stream.of(Tool.named(name));
  }

  private void generateInputs() throws IOException, InterruptedException {
    if (keptData == null) {
      throw new UsageException("--generate-only needs --data, the folder to write to.");
    }
    for (Job job : jobs) {
      Generator generator = new Generator(sized(job.preset().workload()));
      Datasets.prepare(Files.createDirectories(keptData), job, generator);
    }
  }

  /** The choices of --tools, without the optional tools that are not there. */
  private List<String> availableTools(Programs programs) throws InterruptedException {
    List<String> available = new ArrayList<>();
    for (String choice : tools) {
      Tool tool = Tool.named(choice.split(":", 2)[0]);
      programs
          .whyMissing(tool)
          .ifPresentOrElse(
              reason -> System.err.println("Skipping " + tool + ": " + reason + "."),
              () -> available.add(choice));
    }
    return available;
  }

  /** Tools take turns, so that a slow spell of the machine falls on all of them. */
  private void race(
      Job job, List<Entrant> entrants, List<Tool> unrepeated, Programs programs, Path work)
      throws IOException, InterruptedException, SQLException {
    if (entrants.isEmpty()) {
      System.err.println(job + ": none of the chosen tools can do this job.");
      return;
    }
    Generator generator = new Generator(sized(job.preset().workload()));
    Path data = Datasets.prepare(keptData == null ? work : keptData, job, generator);
    Check check = new Check(generator);
    for (int repeat = 0; repeat < repeats; repeat++) {
      for (Entrant entrant : entrants) {
        if (entrant.isRight() && (repeat == 0 || !unrepeated.contains(entrant.tool()))) {
          Trial trial = new Trial(job, data, work.resolve("trial"), entrant.memory());
          entrant.run(trial, programs, Duration.ofSeconds(timeout), check);
          FileUtils.deleteDirectory(trial.folder().toFile());
        }
      }
    }
  }

  private static List<Entrant> entrants(Job job, List<String> choices) {
    List<Entrant> entrants = new ArrayList<>();
    for (String choice : choices) {
      String[] parts = choice.split(":", 2);
      Tool tool = Tool.named(parts[0]);
      String memory =
          parts.length > 1 ? parts[1] : System.getenv().getOrDefault("OVERLAP_MEMORY", "1g");
      Sizes.parse(memory);
      if (tool.runs(job)) {
        entrants.add(new Entrant(job, tool, memory));
      }
    }
    return entrants;
  }

  private Workload sized(Workload full) {
    if (size.matches("\\d+(\\.\\d+)?%")) {
      double percent = Double.parseDouble(size.substring(0, size.length() - 1));
      return full.withRows(Math.round(full.rows() * percent / 100));
    }
    return full.withRows(Counts.parse(size));
  }

  private static List<String> rows(List<Entrant> entrants) {
    OptionalDouble overlapSeconds =
        entrants.stream()
            .filter(entrant -> entrant.tool() == Tool.OVERLAP)
            .findFirst()
            .map(Entrant::seconds)
            .orElse(OptionalDouble.empty());
    return entrants.stream().map(entrant -> entrant.row(overlapSeconds)).toList();
  }

  private static void cleanUp(Path work) {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    FileUtils.deleteQuietly(work.toFile());
  }
}
