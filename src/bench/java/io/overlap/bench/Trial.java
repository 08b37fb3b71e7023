package io.overlap.bench;

import java.nio.file.Path;
import java.util.List;

/**
 * One run of one tool: what it reads, where it writes and what it may use.
 *
 * @param data what {@link Datasets#prepare} returned
 * @param folder an empty folder for all that the run writes
 * @param memory a size such as {@code 1g}
 */
record Trial(Job job, Path data, Path folder, String memory) {
  static final int CORES = Runtime.getRuntime().availableProcessors();

  /** In a peer's process, the trial that {@link #arguments} described. */
  static Trial parse(String[] arguments) {
    return new Trial(
        Job.valueOf(arguments[0]), Path.of(arguments[1]), Path.of(arguments[2]), arguments[3]);
  }

  List<String> arguments() {
    return List.of(job.name(), data.toString(), folder.toString(), memory);
  }

  List<String> sides() {
    return job.sides();
  }

  Path input(String side) {
    return Datasets.side(data, job.format(side), side);
  }

  Path result() {
    return folder.resolve("result");
  }

  Path scratch() {
    return folder.resolve("scratch");
  }

  Path report() {
    return folder.resolve("report.json");
  }
}
