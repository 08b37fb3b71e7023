package io.overlap.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.overlap.model.internal.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;

/** One tool on one job: its runs so far, and its row of the table. */
final class Entrant {
  static final String HEADER =
      """
      | Job | Tool | Memory | Seconds | Against Overlap | Peak resident | Shuffled | Result |
      |---|---|--:|--:|--:|--:|--:|---|\
      """;
  private static final int LOG_CHARACTERS_SHOWN = 1500;

  private enum State {
    RIGHT,
    WRONG,
    FAILED
  }

  private final Job job;
  private final Tool tool;
  private final String memory;
  private final List<Timed> runs = new ArrayList<>();
  private State state = State.RIGHT;
  private String result = "";
  private JsonNode report = MissingNode.getInstance();

  Entrant(Job job, Tool tool, String memory) {
    this.job = job;
    this.tool = tool;
    this.memory = memory;
  }

  Tool tool() {
    return tool;
  }

  String memory() {
    return memory;
  }

  boolean isRight() {
    return state == State.RIGHT;
  }

  /** A peer may give up. Overlap may not, and nobody may be wrong. */
  boolean failsTheBenchmark() {
    return state == State.WRONG || (state == State.FAILED && tool == Tool.OVERLAP);
  }

  void run(Trial trial, Programs programs, Duration limit, Check check)
      throws IOException, InterruptedException, SQLException {
    Files.createDirectories(trial.scratch());
    Datasets.flush(trial.folder());
    Timed timed = Timed.run(tool.process(trial, programs), trial.folder(), limit);
    runs.add(timed);
    if (timed.failure().isPresent()) {
      state = State.FAILED;
      result = timed.failure().get();
      String log = timed.log();
      System.err.println(log.substring(0, Math.min(log.length(), LOG_CHARACTERS_SHOWN)));
    } else {
      judge(trial, check);
    }
    System.err.printf(Locale.ROOT, "%s, %s: %.1f s, %s%n", job, tool, timed.seconds(), result);
  }

  private void judge(Trial trial, Check check) throws IOException, SQLException {
    if (tool.isOverlap()) {
      report = new ObjectMapper().readTree(trial.report().toFile());
    }
    Check.Verdict verdict = check.judge(tool, trial);
    if (job == Job.SPLITTING) {
      verdict = verdict.and(Check.splitting(report));
    }
    state = verdict.right() ? State.RIGHT : State.WRONG;
    result = (verdict.right() ? "" : "**WRONG**: ") + verdict.text();
  }

  /** The median time, if every run gave the right answer. */
  OptionalDouble seconds() {
    if (!isRight()) {
      return OptionalDouble.empty();
    }
    double[] sorted = runs.stream().mapToDouble(Timed::seconds).sorted().toArray();
    return OptionalDouble.of((sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2);
  }

  String row(OptionalDouble overlapSeconds) {
    OptionalDouble seconds = seconds();
    boolean comparable = seconds.isPresent() && overlapSeconds.isPresent();
    long peakBytes = runs.stream().mapToLong(Timed::peakResidentBytes).max().orElseThrow();
    JsonNode shuffled = report.path("shuffleBytes");
    List<String> cells =
        List.of(
            job.toString(),
            tool.toString(),
            tool == Tool.POLARS ? "no limit" : memory,
            seconds.isPresent() ? format("%.1f", seconds.getAsDouble()) : "",
            comparable
                ? format("%.2f x", seconds.getAsDouble() / overlapSeconds.getAsDouble())
                : "",
            Sizes.format(peakBytes),
            shuffled.isNumber() ? Sizes.format(shuffled.asLong()) : "",
            result);
    return "| " + String.join(" | ", cells) + " |";
  }

  private static String format(String pattern, double number) {
    return String.format(Locale.ROOT, pattern, number);
  }
}
