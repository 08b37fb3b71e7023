package io.overlap.store.files;

import io.overlap.model.UsageException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to write in or over a folder that has an {@link Owner}, on a file system whose paths are
 * {@code P}. It reads one page of names of each folder above the path, and of a bounded number of
 * folders below it.
 */
public abstract class Owners<P> {
  /** How many names of a folder are read: one call to an object store. */
  protected static final int PAGE = 1000;

  // A deeper search would only improve the message: a folder that holds anything but a job's files
  // is not replaced.
  private static final int MAX_FOLDERS_BELOW = 100;
  private static final int MAX_BATCHES_TRIED = 3;
  private static final int MAX_PARTITION_DEPTH = 8;

  private final Map<P, Page> pages = new HashMap<>();

  /**
   * The names of the files and folders that a listing began with, and whether there are no more.
   */
  public record Page(List<String> files, List<String> folders, boolean isWhole) {
    public static final Page EMPTY = new Page(List.of(), List.of(), true);
    public static final Page DENIED = new Page(List.of(), List.of(), false);
  }

  /** Up to {@link #PAGE} names. A file or a missing folder has none. */
  protected abstract Page list(P folder) throws IOException;

  /** Whether {@code path} is a folder; false if the user is not allowed to find out. */
  protected abstract boolean isFolder(P path) throws IOException;

  /** Whether {@code path} is a file; false if the user is not allowed to find out. */
  protected abstract boolean isFile(P path) throws IOException;

  protected abstract P child(P folder, String name);

  /** Null for the root. */
  protected abstract @Nullable P parent(P path);

  protected abstract String name(P path);

  /**
   * Throws if the absolute {@code path} lies inside, is or contains a folder that has an owner. It
   * may be the folder of one of {@code writers}, which are the owners that will do the writing.
   */
  protected final void checkExactly(P path, Set<Owner> writers) throws IOException {
    P inner = path;
    for (P folder = parent(path); folder != null; inner = folder, folder = parent(folder)) {
      refuse(path, "lies inside", folder, ownerOf(folder, name(inner)));
    }
    Optional<Owner> own = ownerOf(path, "");
    if (own.filter(writers::contains).isEmpty()) {
      refuse(path, "is", path, own);
      checkBelow(path);
    }
  }

  private void checkBelow(P path) throws IOException {
    Deque<P> folders = new ArrayDeque<>(List.of(path));
    for (int left = MAX_FOLDERS_BELOW; left > 0 && !folders.isEmpty(); left--) {
      P folder = folders.remove();
      refuse(path, "contains", folder, ownerOf(folder, ""));
      page(folder).folders().stream().limit(left).forEach(name -> folders.add(child(folder, name)));
    }
  }

  /** {@code knownChild} is a name that the folder may hold, even if it cannot be listed. */
  private Optional<Owner> ownerOf(P folder, String knownChild) throws IOException {
    for (Owner owner : Owner.values()) {
      if (owner.log().isPresent() && hasLog(folder, owner, owner.log().get())) {
        return Optional.of(owner);
      }
    }
    if (hasBatch(folder, knownChild)) {
      return Optional.of(Owner.HISTORY);
    }
    boolean isTransactional =
        (Owner.isTransaction(knownChild) && isFolder(child(folder, knownChild)))
            || hasTransactions(folder, MAX_PARTITION_DEPTH);
    return isTransactional ? Optional.of(Owner.HIVE_ACID) : Optional.empty();
  }

  private boolean hasLog(P folder, Owner owner, String name) throws IOException {
    Page page = page(folder);
    P log = child(folder, name);
    return (page.folders().contains(name) || (!page.isWhole() && isFolder(log)))
        && (owner != Owner.ICEBERG
            || page(log).files().stream().anyMatch(Owner::isIcebergMetadata));
  }

  private boolean hasBatch(P folder, String knownChild) throws IOException {
    List<String> batches =
        Stream.concat(Stream.of(knownChild), page(folder).folders().stream())
            .filter(name -> name.startsWith(Owner.BATCH_PREFIX))
            .limit(MAX_BATCHES_TRIED)
            .toList();
    for (String batch : batches) {
      if (isFile(child(child(folder, batch), Owner.BATCH_FILE))) {
        return true;
      }
    }
    return false;
  }

  // A partitioned table has its transactions in each partition, so the first one tells.
  private boolean hasTransactions(P folder, int depth) throws IOException {
    List<String> folders = page(folder).folders();
    if (folders.stream().anyMatch(Owner::isTransaction)) {
      return true;
    }
    Optional<String> partition = folders.stream().filter(name -> name.contains("=")).findFirst();
    return depth > 0
        && partition.isPresent()
        && hasTransactions(child(folder, partition.get()), depth - 1);
  }

  private Page page(P folder) throws IOException {
    Page page = pages.get(folder);
    if (page == null) {
      page = list(folder);
      pages.put(folder, page);
    }
    return page;
  }

  private void refuse(P path, String relation, P folder, Optional<Owner> owner) {
    if (owner.isPresent()) {
      throw new UsageException(
          "%s %s %s%s, which this would damage. Write somewhere else, or %s."
              .formatted(
                  path,
                  relation,
                  owner.get().description(),
                  path.equals(folder) ? "" : " at " + folder,
                  owner.get().wayIn()));
    }
  }
}
