package io.overlap.job.history;

import io.overlap.input.files.Listing;
import io.overlap.input.files.Markers;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Printable;
import io.overlap.output.publish.PartitionRewrite;
import io.overlap.output.publish.Publication;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * A folder of batches, as one listing found it.
 *
 * @param foreign the hidden files and folders in it that no job wrote, other than empty files
 */
record History(Storage storage, Path folder, SortedMap<String, Batch> batches, List<Path> foreign) {
  static final String COLUMN = "batch";
  private static final String PREFIX = Owner.BATCH_PREFIX;
  // Such a name is a partition value as it stands, on every store, and Publication can recover its
  // folder.
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,49}");
  // Below the 96 connections that S3A keeps by default in Hadoop 3.3.4.
  private static final int READERS = 64;
  private static final int LISTING_ATTEMPTS = 3;

  /** A published batch: its folder, the files with its keys, and its {@link BatchRecord}'s file. */
  record Batch(FileStatus folder, List<FileStatus> parts, FileStatus described) {
    private List<String> stamps() {
      return Stream.concat(parts.stream(), Stream.of(described))
          .map(file -> file.getPath() + " " + file.getLen() + " " + file.getModificationTime())
          .toList();
    }
  }

  static void checkLocation(String history) {
    if (history.isEmpty()) {
      throw new UsageException("The history's name is empty. Give a folder.");
    }
  }

  static void checkName(String batch) {
    if (!NAME.matcher(batch).matches()) {
      throw new UsageException(
          ("--batch names a folder, so it takes up to 50 letters, digits, '.', '_' and '-', starting with a"
                  + " letter or a digit, as in 2026-03-01. %s is no such name.")
              .formatted(Printable.excerpt(batch)));
    }
  }

  static Path folderOf(Path history, String batch) {
    return Storage.child(history, PREFIX + batch);
  }

  /** Undoes any swap of a batch that is half done, and then does {@link #list}. */
  static History recoverAndList(Storage storage, Path folder) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Publication.recoverPartitions(storage, folder, COLUMN);
      try {
        return list(storage, folder);
      } catch (UsageException | FileNotFoundException failure) {
        // Another run may have begun a swap in between.
        if (attempt == LISTING_ATTEMPTS) {
          throw failure;
        }
      }
    }
  }

  /** Refuses a folder that is not a history. One that is missing or empty is an empty history. */
  static History list(Storage storage, Path folder) throws IOException {
    var listing = new Listing(storage);
    var history = new History(storage, folder, new TreeMap<>(), new ArrayList<>());
    if (listing.status(folder).isEmpty()) {
      return history;
    }
    if (!listing.isFolder(folder)) {
      throw history.noHistory("it is a file");
    }
    listing.fetchTree(folder);
    for (String name : listing.names(folder)) {
      if (name.startsWith(PREFIX) && listing.isFolder(Storage.child(folder, name))) {
        history.batches.put(name.substring(PREFIX.length()), history.batch(listing, name));
        history.findForeign(listing, Storage.child(folder, name));
      } else if (!Markers.isSkipped(name) || name.equals("_delta_log")) {
        throw history.noHistory("it holds " + Printable.excerpt(name));
      }
    }
    history.findForeign(listing, folder);
    return history;
  }

  String name() {
    return Storage.display(folder);
  }

  /** What each batch says of itself. Refuses batches whose keys have different forms. */
  SortedMap<String, BatchRecord> readRecords() throws IOException {
    ExecutorService readers = Executors.newFixedThreadPool(READERS);
    try {
      SortedMap<String, Future<BatchRecord>> reads = new TreeMap<>();
      batches.forEach(
          (name, batch) ->
              reads.put(
                  name,
                  readers.submit(() -> BatchRecord.read(storage, batch.described().getPath()))));
      SortedMap<String, BatchRecord> records = new TreeMap<>();
      for (Map.Entry<String, Future<BatchRecord>> batch : reads.entrySet()) {
        BatchRecord read = FutureIO.awaitFuture(batch.getValue());
        records.put(batch.getKey(), read);
        if (!read.form().equals(Objects.requireNonNull(records.get(records.firstKey())).form())) {
          throw noHistory(
              "its batches %s and %s have keys of different forms"
                  .formatted(records.firstKey(), batch.getKey()));
        }
      }
      return records;
    } finally {
      readers.shutdownNow();
    }
  }

  /**
   * Throws if any batch was published or removed since the listing. The caller has begun to swap
   * {@code own} in, and each run does that before it looks for others. So of two runs, one stops
   * the other or finds its batch.
   */
  void checkUnchanged(String own) throws IOException {
    Publication.excludeOtherPartitions(storage, folderOf(folder, own), COLUMN);
    checkUnchanged();
  }

  /** Throws if a new listing differs from this one. */
  void checkUnchanged() throws IOException {
    if (!isUnchangedExcept(Set.of())) {
      throw new OverlapException(
          "Another run changed the history %s meanwhile, so this one has published nothing. Run it again."
              .formatted(name()));
    }
  }

  /**
   * Whether a new listing differs from this one in no batch but those that were {@code replaced}.
   */
  boolean isUnchangedExcept(Set<String> replaced) throws IOException {
    try {
      return list(storage, folder).stampsExcept(replaced).equals(stampsExcept(replaced));
    } catch (UsageException | FileNotFoundException halfPublished) {
      return false;
    }
  }

  /** Whether a new listing of one batch alone is the same. */
  boolean isBatchUnchanged(String name) throws IOException {
    try {
      Batch now = batch(new Listing(storage), PREFIX + name);
      return now.stamps().equals(Objects.requireNonNull(batches.get(name)).stamps());
    } catch (UsageException | FileNotFoundException halfPublished) {
      return false;
    }
  }

  private List<String> stampsExcept(Set<String> names) {
    return batches.entrySet().stream()
        .filter(batch -> !names.contains(batch.getKey()))
        .flatMap(batch -> batch.getValue().stamps().stream())
        .toList();
  }

  private void findForeign(Listing listing, Path parent) throws IOException {
    for (String name : listing.names(parent)) {
      boolean isOwn =
          parent.equals(folder)
              ? PartitionRewrite.isWorkArea(name, COLUMN)
              : PartitionRewrite.isWrittenByJobs(name);
      // An editor's backup of a part starts as a part's name does.
      boolean isHidden = name.startsWith("_") || name.startsWith(".");
      if (Markers.isSkipped(name) && !(isOwn && isHidden)) {
        listing
            .status(Storage.child(parent, name))
            .filter(entry -> entry.isDirectory() || entry.getLen() > 0)
            .ifPresent(entry -> foreign.add(entry.getPath()));
      }
    }
  }

  private Batch batch(Listing listing, String name) throws IOException {
    Path path = Storage.child(folder, name);
    Set<String> names = listing.names(path);
    for (String needed : List.of(BatchRecord.FILE_NAME, Markers.SUCCESS)) {
      if (!names.contains(needed)) {
        throw noHistory("%s has no %s".formatted(Printable.excerpt(name), needed));
      }
    }
    List<FileStatus> parts = new ArrayList<>();
    for (String file : names) {
      if (!Markers.isSkipped(file)) {
        parts.add(listing.child(path, file));
      }
    }
    return new Batch(
        listing.child(folder, name), parts, listing.child(path, BatchRecord.FILE_NAME));
  }

  private UsageException noHistory(String reason) {
    return new UsageException(
        "%s is not a history: %s. Give --history a new folder, or one that only unseen has written."
            .formatted(name(), reason));
  }
}
