package io.overlap.job.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.OverlapException;
import io.overlap.model.Report;
import io.overlap.model.UsageException;
import io.overlap.output.publish.Publication;
import io.overlap.report.Json;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The file that {@code --report} names. A reader finds it whole, or not at all. */
public final class ReportFile {
  /** The name of the copy that a published folder holds. */
  public static final String NAME_IN_FOLDER = "_report.json";

  private static final Pattern REPORT_START = Pattern.compile("\\{\\s*\"status\"");
  private static final int START_BYTES = 64;

  private final Storage storage;
  private final Path path;

  ReportFile(Storage storage, String location) {
    this.storage = storage;
    path = storage.resolve(location);
  }

  void write(Report report) {
    boolean isWritten = false;
    while (!isWritten) {
      isWritten = tryToWrite(report);
    }
  }

  /** False if another run's report came in between. */
  private boolean tryToWrite(Report report) {
    try (var file =
        new Publication(storage, path, Publication.Shape.FILE, Publication.Existing.REPLACE)) {
      if (report.status() == Report.Status.RUNNING) {
        checkHoldsNothingElse();
      }
      try {
        write(file.fileSystem(), file.staged(), report);
        file.publish();
        return true;
      } catch (IOException | OverlapException failure) {
        if (file.isAbortedByOtherRun()) {
          return false;
        }
        throw failure;
      }
    } catch (IOException failure) {
      throw new UsageException(
          "Cannot write the report %s: %s".formatted(Storage.display(path), failure.getMessage()),
          failure);
    }
  }

  // Refuses a file that is not an earlier report. The report replaces it without --overwrite, and
  // before the inputs are listed, so it could be one of their files.
  private void checkHoldsNothingElse() throws IOException {
    String start = storage.startOf(path, START_BYTES);
    if (!start.isBlank() && !REPORT_START.matcher(start).lookingAt()) {
      throw new UsageException(
          "%s is not an earlier report, so --report leaves it alone. Choose another name."
              .formatted(Storage.display(path)));
    }
  }

  static void write(FileSystem fileSystem, Path file, Report report) throws IOException {
    try (OutputStream out = fileSystem.create(file, true)) {
      out.write(Json.of(report).getBytes(UTF_8));
    }
  }
}
