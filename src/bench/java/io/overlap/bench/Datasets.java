package io.overlap.bench;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.generator.DatasetWriter;
import io.overlap.generator.Generator;
import io.overlap.generator.Manifest;
import io.overlap.model.OverlapException;
import io.overlap.report.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Generated data on disk. */
final class Datasets {
  private static final String SUCCESS = "_SUCCESS";

  private Datasets() {}

  /**
   * Puts the job's inputs under {@code root}, unless they are there, and in the page cache. Returns
   * the path that {@link #dataset} extends by each format's name.
   */
  static Path prepare(Path root, Job job, Generator generator)
      throws IOException, InterruptedException {
    Path data = root.resolve(job.preset() + "-" + generator.manifest().rows());
    for (String side : job.sides()) {
      InputFormat format = job.format(side);
      Path folder = side(data, format, side);
      InputFormat source = format.isMadeOfRows() ? InputFormat.PARQUET_ROWS : format;
      if (source.isGenerated()) {
        generate(dataset(data, source), job, source, generator.manifest());
      }
      if (!format.isGenerated()) {
        derive(data, side, generator, format);
      }
      for (Path file : parts(folder)) {
        try (InputStream in = Files.newInputStream(file)) {
          in.transferTo(OutputStream.nullOutputStream());
        }
      }
    }
    return data;
  }

  static Path dataset(Path data, InputFormat format) {
    return data.resolveSibling(data.getFileName() + "-" + format);
  }

  static Path side(Path data, InputFormat format, String side) {
    return dataset(data, format).resolve(DatasetWriter.folderName(side));
  }

  private static void generate(Path dataset, Job job, InputFormat format, Manifest manifest)
      throws IOException, InterruptedException {
    if (!isComplete(dataset, manifest)) {
      run(
          Tool.LAUNCHER,
          "generate",
          "--preset=" + job.preset(),
          "--rows=" + manifest.rows(),
          "--format=" + format,
          "--overwrite",
          "--output=" + dataset);
    }
  }

  /** Each side has its own manifest, because some jobs read only one side in this format. */
  private static void derive(Path data, String side, Generator generator, InputFormat format)
      throws IOException {
    Path folder = side(data, format, side);
    if (!isComplete(folder, generator.manifest())) {
      System.err.println("Writing " + folder);
      FileUtils.deleteDirectory(folder.toFile());
      switch (format) {
        case CHANGED_ROWS, LONG_ROWS, CHANGED_LONG_ROWS ->
            Tables.write(side(data, InputFormat.PARQUET_ROWS, "a"), format, folder);
        case DAY -> Histories.writeDay(generator, folder);
        case HISTORY -> Histories.writeHistory(generator, folder);
        default -> LineFiles.write(generator.side(side.equals("a") ? 0 : 1), format, folder);
      }

      Files.writeString(folder.resolve(Manifest.FILE_NAME), Json.of(generator.manifest()));
      Files.createFile(folder.resolve(SUCCESS));
    }
  }

  private static boolean isComplete(Path folder, Manifest manifest) throws IOException {
    return Files.exists(folder.resolve(SUCCESS)) && manifest(folder).equals(manifest);
  }

  /** Runs Overlap once, so that no timed run pays for its build or its class archive. */
  static void warmUp(String launcher) throws IOException, InterruptedException {
    run(launcher, "union", "--count", Tool.HOME.resolve("data-gen/samples/a.txt").toString());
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
