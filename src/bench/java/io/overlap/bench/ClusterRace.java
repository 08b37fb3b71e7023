package io.overlap.bench;

import io.overlap.generator.Counts;
import io.overlap.generator.Generator;
import io.overlap.generator.Workload;
import io.overlap.model.OverlapException;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.FileUtils;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.SparkSession;

/**
 * Submits Overlap and Spark's {@code INTERSECT} to the cluster of {@code scripts/cluster}, in turn.
 * Its arguments are the folder for the data and, for a smaller run, the rows of a side.
 */
final class ClusterRace {
  private static final Path TARGET = Path.of(System.getProperty("overlap.home", "."), "target");
  private static final String SHUFFLED = "Shuffle bytes written: ";

  private ClusterRace() {}

  public static void main(String[] arguments)
      throws IOException, InterruptedException, SQLException {
    Path root = Files.createDirectories(Path.of(arguments[0]).toAbsolutePath());
    Workload full = Job.INTERSECT.preset().workload();
    var generator =
        new Generator(arguments.length > 1 ? full.withRows(Counts.parse(arguments[1])) : full);
    Path data = Datasets.prepare(root, Job.INTERSECT, generator);
    var check = new Check(generator);
    System.out.println("| Tool | Seconds | Shuffle bytes written | Result |\n|---|--:|--:|---|");
    for (Tool tool : List.of(Tool.OVERLAP, Tool.SPARK)) {
      var trial = new Trial(Job.INTERSECT, data, Files.createTempDirectory(root, "running"), "1g");
      try {
        System.out.println(run(tool, trial, check));
      } finally {
        FileUtils.deleteDirectory(trial.folder().toFile());
      }
    }
  }

  private static String run(Tool tool, Trial trial, Check check)
      throws IOException, InterruptedException, SQLException {
    Datasets.flush(trial.folder());
    Timed timed = Timed.run(submit(tool, trial), trial.folder(), Duration.ofHours(1));
    if (timed.failure().isPresent()) {
      throw new OverlapException(tool + " " + timed.failure().get() + ":\n" + timed.log());
    }
    Check.Verdict verdict = check.judge(tool, trial);
    if (!verdict.right()) {
      throw new OverlapException(tool + " is wrong: " + verdict.text());
    }
    String line =
        timed.log().lines().filter(one -> one.startsWith(SHUFFLED)).findAny().orElseThrow();
    String shuffled = Sizes.format(Long.parseLong(line.substring(SHUFFLED.length())));
    return String.format(
        Locale.ROOT, "| %s | %.1f | %s | %s |", tool, timed.seconds(), shuffled, verdict.text());
  }

  private static ProcessBuilder submit(Tool tool, Trial trial) {
    Path defaults = TARGET.resolveSibling("conf/standalone.conf");
    List<String> command =
        new ArrayList<>(List.of("spark-submit", "--properties-file", defaults.toString()));
    List.of(
            "spark.master=" + System.getProperty("spark.master"),
            "spark.cores.max=2",
            "spark.executor.cores=1",
            "spark.executor.memory=" + trial.memory(),
            "spark.driver.memory=" + trial.memory(),
            "spark.driver.extraJavaOptions=" + String.join(" ", Tool.HEAP_OPTIONS),
            "spark.driver.extraClassPath=" + TARGET.resolve("test-classes"),
            "spark.extraListeners=" + ShuffleMeter.class.getName(),
            "spark.ui.enabled=false")
        .forEach(setting -> command.addAll(List.of("--conf", setting)));
    String jar = TARGET.resolve("overlap.jar").toString();
    command.addAll(
        tool == Tool.OVERLAP
            ? List.of(jar, "intersect", "--output=" + trial.result())
            : List.of("--class", Peer.class.getName(), jar, trial.result().toString()));
    trial.sides().forEach(side -> command.add(trial.input(side).toString()));
    return new ProcessBuilder(command);
  }

  /** Spark SQL alone. Its arguments are the result's folder and the two sides. */
  public static final class Peer {
    private Peer() {}

    public static void main(String[] arguments) {
      SparkSession spark = SparkSession.builder().getOrCreate();
      spark.sparkContext().setLogLevel("ERROR");
      spark
          .read()
          .text(arguments[1])
          .intersect(spark.read().text(arguments[2]))
          .write()
          .text(arguments[0]);
      spark.stop();
    }
  }

  /** Prints what an application's tasks wrote to shuffle files, by Spark's own count. */
  public static final class ShuffleMeter extends SparkListener {
    private long bytes;

    @Override
    public void onStageCompleted(SparkListenerStageCompleted stage) {
      bytes += stage.stageInfo().taskMetrics().shuffleWriteMetrics().bytesWritten();
    }

    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      System.out.println(SHUFFLED + bytes);
    }
  }
}
