package io.overlap.job.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.overlap.job.lifecycle.ReportFile;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.output.publish.PartitionRewrite;
import io.overlap.report.Json;
import io.overlap.spark.Failures;
import io.overlap.spark.Run;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The changes that {@code forget} makes to a history, from the listing in which it found the keys.
 * All new parts are written before the first batch is replaced, so a lost task can still read the
 * old ones.
 *
 * @param run whose tasks copy files where a rename is a copy; without one, the driver does
 * @param changed the new record of each batch that holds a key to forget
 */
record Erasure(History history, @Nullable Run run, SortedMap<String, BatchRecord> changed) {
  /** Writes the keys that stay into a new folder, and returns its parts by batch. */
  @FunctionalInterface
  interface PartWriter {
    Map<String, List<FileStatus>> write(Path folder) throws IOException;
  }

  /** Returns only if no copy of the keys is left. {@code jobReport} is the job's report as JSON. */
  void apply(PartWriter writer, String jobReport) throws IOException {
    String report = batchReport(jobReport);
    int replaced = 0;
    try (var rewrite =
        new PartitionRewrite(history.storage(), run, history.folder(), History.COLUMN)) {
      try {
        Map<String, List<FileStatus>> parts =
            changed.isEmpty() ? Map.of() : writer.write(rewrite.scratch(folders()));
        for (Map.Entry<String, BatchRecord> batch : changed.entrySet()) {
          String name = batch.getKey();
          rewrite.replace(
              name,
              parts.getOrDefault(name, List.of()),
              Map.of(
                  BatchRecord.FILE_NAME,
                  Json.of(batch.getValue()),
                  ReportFile.NAME_IN_FOLDER,
                  report),
              () -> check(history.isBatchUnchanged(name)));
          replaced++;
        }
        // Do not stop other runs if this one has already failed.
        check(history.isUnchangedExcept(changed.keySet()));
        rewrite.removeOtherRuns(
            () -> check(history.isUnchangedExcept(changed.keySet()) && allHave(report)));
      } catch (Exception failure) {
        rewrite.checkNotAborted();
        throw failure;
      }
    } catch (Exception failure) {
      throw unfinished(failure, replaced);
    }
  }

  /**
   * The report for a rewritten batch. It leaves out the input's name, which may contain a key to
   * forget. A note with a random ID tells this run's batches from any that replace them.
   */
  private static String batchReport(String jobReport) throws IOException {
    ObjectNode report =
        Json.read(new ByteArrayInputStream(jobReport.getBytes(UTF_8)), ObjectNode.class);
    report.remove("fingerprint");
    report.putArray("inputs");
    report.putArray("warnings");
    report
        .putArray("notes")
        .add("The run %s of forget wrote this batch.".formatted(UUID.randomUUID()));
    return Json.of(report);
  }

  private List<Path> folders() {
    return changed.keySet().stream().map(name -> History.folderOf(history.folder(), name)).toList();
  }

  private boolean allHave(String report) throws IOException {
    for (Path folder : folders()) {
      Path file = new Path(folder, ReportFile.NAME_IN_FOLDER);
      if (!history.storage().startOf(file, report.length()).equals(report)) {
        return false;
      }
    }
    return true;
  }

  private void check(boolean isUnchanged) {
    if (!isUnchanged) {
      throw new OverlapException(
          "Another run changed the history %s meanwhile.".formatted(history.name()));
    }
  }

  private OverlapException unfinished(Exception failure, int replaced) {
    OverlapException cause = Failures.explain(failure, List.of(), List.of(history.name()));
    String message =
        "%s The keys may still be in the history: %d of the %d batches that held any were replaced. Run forget again."
            .formatted(cause.getMessage(), replaced, changed.size());
    return cause instanceof UsageException
        ? new UsageException(message, failure)
        : new OverlapException(message, failure);
  }
}
