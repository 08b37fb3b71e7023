package io.overlap.input.files;

import io.overlap.model.UsageException;
import io.overlap.spark.storage.PathComparator;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.Owner;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/**
 * Finds the data files under an input's roots, each once. It refuses what is not the sum of its
 * files: a table with a log, a part of one, or a folder that is still being written.
 */
final class FolderWalk {
  private final Listing listing;
  private final String location;
  private final Map<Path, FileStatus> files = new TreeMap<>(PathComparator.INSTANCE);
  private final Set<Path> seen = new HashSet<>();
  private final Set<Path> outsideTables = new HashSet<>();
  private final Set<Path> finished = new HashSet<>();
  // Links are followed last, so that a file keeps its own path and that path's partition values.
  private final Deque<FileStatus> links = new ArrayDeque<>();

  private FolderWalk(Listing listing, String location) {
    this.listing = listing;
    this.location = location;
  }

  /** The files at or under {@code roots}, which a glob matched or which are one folder. */
  static List<FileStatus> files(Listing listing, String location, List<FileStatus> roots)
      throws IOException {
    var walk = new FolderWalk(listing, location);
    for (FileStatus root : roots) {
      walk.addRoot(root);
    }
    return walk.finish();
  }

  /** The files of a table, whether or not its log lists them. */
  static List<FileStatus> filesOfTable(Listing listing, String location, Path table)
      throws IOException {
    var walk = new FolderWalk(listing, location);
    walk.addChildren(table);
    return walk.finish();
  }

  /** {@code path}, which exists, with every symbolic link in it followed. */
  static Path real(Path path) throws IOException {
    return Storage.isLocal(path)
        ? new Path("file", null, Storage.localFile(path).toPath().toRealPath().toString())
        : path;
  }

  /** Refuses a pipe or a device. */
  static FileStatus regular(FileStatus file) {
    Path path = file.getPath();
    if (Storage.isLocal(path) && !Storage.localFile(path).isFile()) {
      throw new UsageException(
          ("%s is a pipe or a device, which is read only when the command line names it, in local"
                  + " mode. Save it to a file first.")
              .formatted(Storage.display(path)));
    }
    return file;
  }

  private void addRoot(FileStatus root) throws IOException {
    Path path = root.getPath();
    if (root.isFile()) {
      SortedSet<String> siblings = listing.names(path.getParent());
      if (Markers.isBackup(path.getName(), siblings) && !location.endsWith(suffixOf(path))) {
        return;
      }
      if (path.getName().startsWith("part-") && finished.add(path.getParent())) {
        checkFinished(path.getParent(), siblings);
      }
    }
    checkOutsideTables(
        root.isDirectory() ? real(path) : Storage.child(real(path.getParent()), path.getName()));
    addOrDefer(root);
  }

  private static String suffixOf(Path file) {
    return file.getName().replaceFirst(".*(\\.[a-z]+|~)$", "$1");
  }

  private List<FileStatus> finish() throws IOException {
    while (!links.isEmpty()) {
      FileStatus link = links.remove();
      if (link.isDirectory() && !seen.contains(real(link.getPath()))) {
        checkOutsideTables(real(link.getPath()));
      }
      add(link);
    }
    return List.copyOf(files.values());
  }

  private void addOrDefer(FileStatus entry) throws IOException {
    Path path = entry.getPath();
    if (Storage.isLocal(path) && Files.isSymbolicLink(Storage.localFile(path).toPath())) {
      links.add(entry);
    } else {
      add(entry);
    }
  }

  private void add(FileStatus entry) throws IOException {
    Path path = entry.getPath();
    if (!entry.isDirectory()) {
      if (Markers.isBeingCopied(path.getName())) {
        throw unfinished(Storage.display(path) + " is still being copied");
      }
      if (!Sidecars.isSidecar(listing, regular(entry)) && seen.add(real(path))) {
        files.put(path, entry);
      }
    } else if (seen.add(real(path))) {
      listing.fetchTree(path);
      checkFinished(path, listing.names(path));
      Optional<TableFormat> table = tableAt(path);
      if (table.isPresent()) {
        throw table.get().refusal(location, "holds", path);
      }
      addChildren(path);
    }
  }

  private void addChildren(Path folder) throws IOException {
    SortedSet<String> names = listing.names(folder);
    for (String name : names) {
      if (!Markers.isSkipped(name) && !Markers.isBackup(name, names)) {
        addOrDefer(listing.child(folder, name));
      }
    }
  }

  private Optional<TableFormat> tableAt(Path folder) throws IOException {
    return Owner.isTransaction(folder.getName())
        ? Optional.of(TableFormat.HIVE_ACID)
        : TableFormat.ofLogIn(listing, folder);
  }

  /**
   * Refuses a path inside a table with a log. A path in one of the table's hidden folders, such as
   * the log itself, is allowed.
   */
  private void checkOutsideTables(Path path) throws IOException {
    for (Path inner = path;
        !inner.isRoot() && !Markers.isSkipped(inner.getName());
        inner = inner.getParent()) {
      Path folder = inner.getParent();
      if (!outsideTables.add(folder)) {
        return;
      }
      Optional<TableFormat> table = visibleTableAt(folder);
      if (table.isPresent()) {
        throw table.get().refusal(location, "is part of", folder);
      }
    }
  }

  private Optional<TableFormat> visibleTableAt(Path folder) throws IOException {
    try {
      return tableAt(folder);
    } catch (AccessDeniedException | AccessControlException | FileNotFoundException denied) {
      // Stores often let a user read one prefix and nothing above it.
      return Optional.empty();
    }
  }

  private void checkFinished(Path folder, Set<String> names) {
    Optional<String> sign = Markers.unfinishedJob(names);
    if (sign.isPresent()) {
      throw unfinished(
          "%s has %s and no %s".formatted(Storage.display(folder), sign.get(), Markers.SUCCESS));
    }
  }

  private UsageException unfinished(String sign) {
    return new UsageException(
        "%s is unfinished: %s. Wait for what writes it or, if that has failed, write it again."
            .formatted(location, sign));
  }
}
