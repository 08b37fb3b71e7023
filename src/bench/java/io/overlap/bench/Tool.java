package io.overlap.bench;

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
  BASELINE,
  SPARK,
  SPARK_JOIN,
  SPARK_SCAN,
  SPARK_COPY,
  DUCKDB,
  DUCKDB_JOIN,
  POLARS,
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

  /** Whether this is a build of Overlap. */
  boolean isOverlap() {
    return this == OVERLAP || this == BASELINE;
  }

  boolean runs(Job job) {
    Question question = job.question();
    if (job == Job.SPLITTING || job.firstFormat() == InputFormat.LONG_ROWS) {
      return isOverlap();
    }
    boolean text = job.firstFormat() == InputFormat.TEXT;
    boolean forSpark =
        (job.firstFormat().isGenerated()
                && question != Question.SORTED_UNION
                && question != Question.TOLERANT_DIFF)
            || question.dedupes();
    return switch (this) {
      case OVERLAP, BASELINE -> true;
      case SPARK -> forSpark;
      case SPARK_JOIN -> forSpark && question.hashJoinSql().isPresent();
      case SPARK_SCAN -> job.firstFormat().isParquet() && question == Question.INTERSECT;
      case SPARK_COPY -> job.resultFormat().isParquet() && !question.dedupes();
      case DUCKDB -> question.sql().isPresent();
      case DUCKDB_JOIN -> question.hashJoinSql().isPresent();
      case POLARS -> job == Job.SUBTRACT_ROWS_CSV;
      case FLOOR -> text || question == Question.UNSEEN;
      case SORT -> question.shell().isPresent() && text && !job.hasIntegers();
    };
  }

  ProcessBuilder process(Trial trial, Programs programs) throws IOException {
    Question question = trial.job().question();
    ProcessBuilder process =
        switch (this) {
          case OVERLAP -> overlap(LAUNCHER, trial, programs);
          case BASELINE -> overlap(programs.baseline().orElseThrow().toString(), trial, programs);
          case SPARK -> java(SparkPeer.class, trial, question.sql().orElse(""));
          case SPARK_JOIN -> java(SparkPeer.class, trial, question.hashJoinSql().orElseThrow());
          case SPARK_SCAN -> java(SparkPeer.class, trial, SparkPeer.SCAN_SQL);
          case SPARK_COPY -> java(SparkPeer.class, trial, SparkPeer.COPY_SQL);
          case DUCKDB -> java(DuckDbPeer.class, trial, question.sql().orElseThrow());
          case DUCKDB_JOIN -> java(DuckDbPeer.class, trial, question.hashJoinSql().orElseThrow());
          case POLARS -> polars(programs.python(), trial);
          case SORT -> sort(trial);
          case FLOOR -> java(Floor.class, trial, "");
        };
    process.environment().put("SPARK_LOCAL_DIRS", trial.scratch().toString());
    return process;
  }

  private static ProcessBuilder overlap(String launcher, Trial trial, Programs programs)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(trial.job().command());
    trial.sides().forEach(side -> command.add(trial.input(side).toString()));
    if (trial.job().question() == Question.UNSEEN) {
      command.add(command.size() - 1, "--history");
    } else if (trial.job().question() == Question.SORTED_UNION) {
      Path file = Files.createDirectories(trial.result()).resolve("part-0.txt");
      command.addAll(List.of("-o", file.toString()));
    } else if (trial.job().question() != Question.REGIONS) {
      command.addAll(List.of("-o", trial.result().toString()));
    }
    command.addAll(List.of("--report", trial.report().toString()));
    command.addAll(programs.overlapOptions());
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
    command.add("-XX:-UsePerfData");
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

  private static ProcessBuilder polars(String python, Trial trial) {
    ProcessBuilder process =
        new ProcessBuilder(
            python,
            HOME.resolve("src/bench/python/polars_peer.py").toString(),
            trial.input("a").toString(),
            trial.input("b").toString(),
            trial.result().toString());
    process.environment().put("POLARS_MAX_THREADS", String.valueOf(Trial.CORES));
    process.environment().put("POLARS_TEMP_DIR", trial.scratch().toString());
    return process;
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
