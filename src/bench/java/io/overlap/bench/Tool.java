package io.overlap.bench;

import io.overlap.generator.Format;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Overlap and its peers, and how each is started. */
enum Tool {
  OVERLAP,
  SPARK,
  SPARK_JOIN,
  DUCKDB,
  DUCKDB_JOIN,
  SORT,
  FLOOR;

  static final Path HOME = Path.of(System.getProperty("overlap.home", "."));
  static final String LAUNCHER = HOME.resolve("scripts/overlap").toString();
  static final List<String> HEAP_OPTIONS =
      List.of("-XX:+UseParallelGC", "-XX:+UseTransparentHugePages");

  static Tool named(String name) {
    for (Tool tool : values()) {
      if (tool.toString().equals(name)) {
        return tool;
      }
    }
    throw new UsageException("'" + name + "' is not one of the tools " + List.of(values()) + ".");
  }

  boolean runs(Job job) {
    Question question = job.question();
    if (job == Job.SPLITTING) {
      return this == OVERLAP;
    }
    return switch (this) {
      case OVERLAP, SPARK -> true;
      case DUCKDB -> question.sql().isPresent();
      case SPARK_JOIN, DUCKDB_JOIN -> question.hashJoinSql().isPresent();
      case FLOOR -> job.format() == Format.TEXT;
      case SORT ->
          question.shell().isPresent() && job.format() == Format.TEXT && !job.hasIntegers();
    };
  }

  ProcessBuilder process(Trial trial, List<String> overlapOptions) throws IOException {
    Question question = trial.job().question();
    ProcessBuilder process =
        switch (this) {
          case OVERLAP -> overlap(trial, overlapOptions);
          case SPARK -> java(SparkPeer.class, trial, question.sql().orElse(""));
          case SPARK_JOIN -> java(SparkPeer.class, trial, question.hashJoinSql().orElseThrow());
          case DUCKDB -> java(DuckDbPeer.class, trial, question.sql().orElseThrow());
          case DUCKDB_JOIN -> java(DuckDbPeer.class, trial, question.hashJoinSql().orElseThrow());
          case SORT -> sort(trial);
          case FLOOR -> java(Floor.class, trial, "");
        };
    process.environment().put("SPARK_LOCAL_DIRS", trial.scratch().toString());
    return process;
  }

  private static ProcessBuilder overlap(Trial trial, List<String> options) {
    List<String> command = new ArrayList<>(List.of(LAUNCHER));
    command.addAll(trial.job().command());
    trial.sides().forEach(side -> command.add(trial.input(side).toString()));
    if (trial.job().question() != Question.REGIONS) {
      command.addAll(List.of("-o", trial.result().toString()));
    }
    command.addAll(List.of("--report", trial.report().toString()));
    command.addAll(options);
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().put("OVERLAP_MEMORY", trial.memory());
    process.environment().put("OVERLAP_MASTER", "local[" + Trial.CORES + "]");
    return process;
  }

  private static ProcessBuilder java(Class<?> peer, Trial trial, String sql) throws IOException {
    List<String> command = javaCommand(peer, trial.memory());
    command.addAll(trial.arguments());
    command.add(sql);
    return new ProcessBuilder(command);
  }

  /** The command that starts a main class as the launcher would. */
  static List<String> javaCommand(Class<?> peer, String memory) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + HOME.resolve("conf/jvm.options"));
    command.add("-Xmx" + Sizes.parse(memory));
    command.addAll(HEAP_OPTIONS);
    command.add("-Dlog4j2.configurationFile=" + HOME.resolve("conf/log4j2.properties"));
    command.addAll(classOptions());
    command.add(peer.getName());
    return command;
  }

  /** Peers start from the launcher's class archive too, which needs Spark's jars to come first. */
  private static List<String> classOptions() throws IOException {
    Path target = HOME.resolve("target");
    String classPath =
        Files.readString(target.resolve("spark.classpath")).strip()
            + ":"
            + System.getProperty("java.class.path");
    List<String> options = new ArrayList<>(List.of("-cp", classPath));
    try (DirectoryStream<Path> archives = Files.newDirectoryStream(target, "spark-*.jsa")) {
      archives.forEach(archive -> options.add("-XX:SharedArchiveFile=" + archive));
    }
    return options;
  }

  private static ProcessBuilder sort(Trial trial) {
    String script =
        """
        distinct() { sort -u -S %db --parallel %d -T "$T" "$@"; }
        mkdir "$R"
        { %s; } >"$R/part-0.txt"
        """
            .formatted(
                Sizes.parse(trial.memory()),
                Trial.CORES,
                trial.job().question().shell().orElseThrow());
    ProcessBuilder process = new ProcessBuilder("sh", "-ec", script);
    Map<String, String> environment = process.environment();
    environment.put("LC_ALL", "C");
    environment.put("A", trial.input("a").toString());
    environment.put("B", trial.input("b").toString());
    environment.put("T", trial.scratch().toString());
    environment.put("R", trial.result().toString());
    return process;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
