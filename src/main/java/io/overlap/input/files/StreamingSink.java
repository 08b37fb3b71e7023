package io.overlap.input.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.spark.storage.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * The folder of a streaming query's file sink. Its log has a file for each batch, of a version line
 * and then a JSON object for each data file. Now and then a batch's file repeats all earlier ones.
 */
final class StreamingSink {
  static final String LOG = "_spark_metadata";

  private static final Pattern BATCH = Pattern.compile("[0-9]{1,18}(\\.compact)?");

  private StreamingSink() {}

  /** The files that the query has committed. */
  static List<FileStatus> files(Listing listing, String location, Path folder) throws IOException {
    // The log holds whole paths, so Spark's own reader finds nothing once the folder has been
    // moved.
    List<String> logged = new ArrayList<>();
    Path log = Storage.child(folder, LOG);
    for (String batch : liveBatches(listing.names(log))) {
      logged.addAll(namesIn(listing.storage(), Storage.child(log, batch)));
    }
    Set<String> names = new HashSet<>(logged);
    List<FileStatus> files =
        FolderWalk.filesOfTable(listing, location, folder).stream()
            .filter(file -> names.contains(file.getPath().getName()))
            .toList();
    if (files.size() != logged.size()) {
      throw new UsageException(
          "The log %s lists %s, and the folder has %d of those names. Restore its files."
              .formatted(
                  Storage.display(log), Printable.counted(logged.size(), "file"), files.size()));
    }
    return files;
  }

  private static List<String> liveBatches(Set<String> names) {
    List<String> batches =
        names.stream()
            .filter(BATCH.asMatchPredicate())
            .sorted(Comparator.comparingLong(name -> Long.parseLong(name.replace(".compact", ""))))
            .toList();
    int first = batches.size() - 1;
    while (first > 0 && !batches.get(first).endsWith(".compact")) {
      first--;
    }
    return batches.subList(Math.max(0, first), batches.size());
  }

  private static List<String> namesIn(Storage storage, Path batch) throws IOException {
    try (var lines =
        new BufferedReader(new InputStreamReader(storage.fileSystem(batch).open(batch), UTF_8))) {
      if (!"v1".equals(lines.readLine())) {
        throw new IOException(Storage.display(batch) + " is not a log of version 1");
      }
      List<String> names = new ArrayList<>();
      for (var entries = new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(lines);
          entries.hasNextValue(); ) {
        names.add(new Path(URI.create(entries.nextValue().path("path").asText())).getName());
      }
      return names;
    }
  }
}
