package io.overlap.bench;

import io.overlap.model.OverlapException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Times the smallest jobs as whole processes, in turn, and prints the median of each. */
final class StartUp {
  private static final int REPEATS = 5;

  private StartUp() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Datasets.warmUp(Tool.LAUNCHER);
    Map<String, List<String>> commands = commands();
    Map<String, double[]> seconds = new LinkedHashMap<>();
    try (var work = Footprint.watch()) {
      for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (var command : commands.entrySet()) {
          seconds.computeIfAbsent(command.getKey(), name -> new double[REPEATS])[repeat] =
              time(command.getValue(), work.scratch());
        }
      }
    }
    System.out.println("| Process | Seconds |\n|---|--:|");
    seconds.forEach(
        (name, runs) -> {
          Arrays.sort(runs);
          System.out.printf(Locale.ROOT, "| %s | %.2f |%n", name, runs[REPEATS / 2]);
        });
  }

  private static Map<String, List<String>> commands() throws IOException {
    Path samples = Tool.HOME.resolve("data-gen/samples");
    List<String> spark = Tool.javaCommand(CountTwo.class, "1g");
    Map<String, List<String>> commands = new LinkedHashMap<>();
    commands.put(
        "Overlap, two ten-line files",
        List.of(Tool.LAUNCHER, "intersect", samples + "/a.txt", samples + "/b.txt"));
    List<String> plain = new ArrayList<>(spark);
    plain.removeIf(option -> option.startsWith("-XX:SharedArchiveFile"));
    commands.put("Spark counts two numbers", plain);
    commands.put("The same, from Overlap's class archive", spark);
    commands.put("--help", List.of(Tool.LAUNCHER, "--help"));
    return commands;
  }

  private static double time(List<String> command, Path work)
      throws IOException, InterruptedException {
    var process = new ProcessBuilder(command);
    process.environment().put("OVERLAP_MEMORY", "1g");
    Timed ran = Timed.run(process, work, Duration.ofMinutes(1));
    if (ran.failure().isPresent()) {
      throw new OverlapException(String.join(" ", command) + " failed:\n" + ran.log());
    }
    return ran.seconds();
  }

  /** The least job of Spark's: a count of an RDD, which does without SQL's planner. */
  public static final class CountTwo {
    private CountTwo() {}

    public static void main(String[] arguments) throws IOException {
      try (SparkSession spark = SparkPeer.local().getOrCreate()) {
        var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        System.out.println(context.parallelize(List.of(1, 2)).count());
      }
    }
  }
}
