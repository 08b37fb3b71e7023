package io.overlap.bench;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.generator.Manifest;
import io.overlap.model.OverlapException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Generated data on disk. */
final class Datasets {
  private Datasets() {}

  /** The job's data under {@code root}, generated unless it is there, and in the page cache. */
  static Path prepare(Path root, Job job, Manifest manifest)
      throws IOException, InterruptedException {
    Path data = root.resolve(job.preset() + "-" + manifest.rows() + "-" + job.format());
    if (!Files.exists(data.resolve("_SUCCESS")) || !manifest(data).equals(manifest)) {
      run(
          Tool.LAUNCHER,
          "generate",
          "--preset=" + job.preset(),
          "--rows=" + manifest.rows(),
          "--format=" + job.format(),
          "--overwrite",
          "--output=" + data);
    }
    for (Path file : parts(data)) {
      try (InputStream in = Files.newInputStream(file)) {
        in.transferTo(OutputStream.nullOutputStream());
      }
    }
    return data;
  }

  /** Runs Overlap once, so that no timed run pays for its build or its class archive. */
  static void warmUpLauncher() throws IOException, InterruptedException {
    run(Tool.LAUNCHER, "union", "--count", Tool.HOME.resolve("data-gen/samples/a.txt").toString());
  }

  static Manifest manifest(Path data) throws IOException {
    return new ObjectMapper()
        .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
        .readValue(data.resolve(Manifest.FILE_NAME).toFile(), Manifest.class);
  }

  /** The data files in or below a folder. */
  static List<Path> parts(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.getFileName().toString().startsWith("part-")).toList();
    }
  }

  /** Writes out what earlier steps left in the page cache, so that no tool pays for it. */
  static void flush(Path folder) throws IOException, InterruptedException {
    run("sync", "-f", folder.toString());
  }

  private static void run(String... command) throws IOException, InterruptedException {
    var builder = new ProcessBuilder(command);
    // A cluster that is being measured may run another Spark than the launcher's.
    builder.environment().remove("OVERLAP_MASTER");
    Process process =
        builder
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    if (process.waitFor() != 0) {
      throw new OverlapException("This command failed: " + String.join(" ", command));
    }
  }
}
