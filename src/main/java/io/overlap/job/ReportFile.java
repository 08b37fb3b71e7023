package io.overlap.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.output.Publication;
import io.overlap.report.Json;
import io.overlap.spark.Storage;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The file that {@code --report} names. A reader finds it whole, or not at all. */
final class ReportFile {
  private final Storage storage;
  private final Path path;

  ReportFile(Storage storage, String location) {
    this.storage = storage;
    path = storage.resolve(location);
  }

  void write(Report report) {
    try (var file =
        new Publication(storage, path, Publication.Shape.FILE, Publication.Existing.REPLACE)) {
      write(file.fileSystem(), file.staged(), report);
      file.publish();
    } catch (IOException failure) {
      throw new UsageException(
          "Cannot write the report %s: %s".formatted(Storage.display(path), failure.getMessage()),
          failure);
    }
  }

  void delete() throws IOException {
    storage.fileSystem(path).delete(path, false);
  }

  static void write(FileSystem fileSystem, Path file, Report report) throws IOException {
    try (OutputStream out = fileSystem.create(file, true)) {
      out.write(Json.of(report).getBytes(UTF_8));
    }
  }
}
