package io.overlap.output.publish;

import static java.util.stream.Collectors.toSet;

import io.overlap.spark.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * One run's folder in a target's work area. It is both the run's journal and its lock.
 *
 * <p>It holds one empty file, the token, whose name records the run's state:
 *
 * <pre>
 * staging    "new" is being written, and the target is untouched
 * clearing   the target's _SUCCESS, then the target, are moving to "old-marker" and "old"
 * filling    "new" is moving to the target
 * (none)     the token has become the target's _SUCCESS
 * </pre>
 *
 * <p>Every change to the target is a rename into or out of this folder. So another run that renames
 * the folder fences off its owner, dead or alive, and can undo the steps that the token records.
 * Nothing has to time out. A task may recreate the folder, but never the token.
 *
 * <p>On a local disk each of these renames holds the {@link FolderLock}, so an owner is only ever
 * stopped between two of them. Where a rename is a copy, {@link TaskCopies} stands in for it.
 */
final class WorkFolder {
  private static final String STAGING = "staging";
  private static final String CLEARING = "clearing";
  private static final String FILLING = "filling";
  private static final List<String> TOKENS = List.of(STAGING, CLEARING, FILLING);
  private static final String OLD = "old";
  private static final String OLD_MARKER = "old-marker";

  private final Target target;
  private final FileSystem fileSystem;
  private final Path folder;

  private WorkFolder(Target target, Path folder) {
    this.target = target;
    this.folder = folder;
    fileSystem = target.fileSystem();
  }

  /** A name that no run has used. Nothing is made before {@link #claim}. */
  static WorkFolder fresh(Target target) {
    return new WorkFolder(target, new Path(target.workArea(), UUID.randomUUID().toString()));
  }

  /** The folders of all runs, live or dead, that have not finished with {@code target}. */
  static List<WorkFolder> all(Target target) throws IOException {
    return target.children(target.workArea()).stream()
        .map(folder -> new WorkFolder(target, folder))
        .toList();
  }

  Path path() {
    return folder;
  }

  Path child(String name) {
    return new Path(folder, name);
  }

  Path staged() {
    return child("new");
  }

  Path earlier() {
    return child(OLD);
  }

  void claim() throws IOException {
    try {
      fileSystem.create(child(STAGING), false).close();
    } catch (IOException failure) {
      // A run that was ending may have removed the work area at that very moment.
      fileSystem.create(child(STAGING), true).close();
    }
  }

  boolean exists() throws IOException {
    return fileSystem.exists(folder);
  }

  /** Some object stores go on listing a folder after its last file was deleted. */
  boolean holdsFiles() throws IOException {
    try {
      return fileSystem.listFiles(folder, true).hasNext();
    } catch (FileNotFoundException gone) {
      return false;
    }
  }

  boolean isClaimed() throws IOException {
    return has(STAGING) || isSwapping();
  }

  boolean isSwapping() throws IOException {
    return has(CLEARING) || has(FILLING);
  }

  /** Whether all that is left of this run is what it replaced. */
  boolean hasFinishedSwap() throws IOException {
    return (has(OLD) || has(OLD_MARKER)) && !isClaimed() && target.isComplete();
  }

  /**
   * Gives what is staged the permissions of the {@code old} paths, and prepares the token to become
   * _SUCCESS.
   */
  void finishStaging(List<Path> old) throws IOException {
    if (!fileSystem.getFileStatus(staged()).isDirectory()) {
      target.inherit(List.of(staged()), old);
      return;
    }
    // The token becomes _SUCCESS and keeps its time. The store's clock may be ahead of this one,
    // and finer than a millisecond.
    long newestMillis = System.currentTimeMillis();
    for (FileStatus entry : fileSystem.listStatus(staged())) {
      newestMillis = Math.max(newestMillis, entry.getModificationTime());
    }
    fileSystem.setTimes(child(STAGING), newestMillis + 1, -1);
    target.inherit(List.of(staged(), child(STAGING)), old);
  }

  void beginSwap() throws IOException {
    move(child(STAGING), child(CLEARING));
  }

  /** Puts what is staged in the target's place. */
  void swap() throws IOException {
    FileStatus replacement = fileSystem.getFileStatus(staged());
    boolean isFolder = replacement.isDirectory();
    if (target.isFolder() && target.isComplete()) {
      move(target.marker(), child(OLD_MARKER));
    }
    boolean replacesAtOnce = Storage.isLocal(folder) && !isFolder && !target.isFolder();
    if (target.exists() && !replacesAtOnce) {
      if (transfer(Map.of(fileSystem.getFileStatus(target.path()), earlier()))) {
        removeTarget();
      }
    }
    move(child(CLEARING), child(FILLING));
    transfer(Map.of(replacement, target.path()));
    if (isFolder) {
      move(child(FILLING), target.marker());
    }
  }

  /**
   * Puts each file or folder at its new path, where nothing may be. Returns true if tasks copied
   * them, which leaves the originals in place, and false if they were renamed.
   */
  boolean transfer(Map<FileStatus, Path> places) throws IOException {
    if (TaskCopies.copy(target, places, this::checkIn)) {
      return true;
    }
    for (Map.Entry<FileStatus, Path> place : places.entrySet()) {
      move(place.getKey().getPath(), place.getValue());
    }
    return false;
  }

  // Creates a file to show that this run is alive. Other runs cannot see uploads, and take a run
  // for dead if no file appears during its swap.
  private void checkIn() throws IOException {
    if (!isClaimed()) {
      throw new IOException("Another run has taken over " + folder);
    }
    fileSystem.create(child("alive-" + UUID.randomUUID())).close();
  }

  /** Takes over the folder by renaming it. Empty if it is gone, or a third run renamed it first. */
  Optional<WorkFolder> takeOver() throws IOException {
    if (!target.renamesAtomically()) {
      return Optional.of(this);
    }
    WorkFolder taken = fresh(target);
    try {
      move(folder, taken.folder);
      return Optional.of(taken);
    } catch (IOException failure) {
      if (exists()) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  /** Undoes a swap that was not finished, and removes the folder. Safe to interrupt and rerun. */
  void abandon() throws IOException {
    try {
      if (isSwapping() && !target.isComplete()) {
        undoFilling();
        undoClearing();
      }
      for (String token : TOKENS) {
        fileSystem.delete(child(token), false);
      }
      fileSystem.delete(folder, true);
    } catch (IOException failure) {
      // If it has gone, the run that took it over does the rest.
      if (exists()) {
        throw failure;
      }
    }
    removeWorkAreaIfEmpty();
  }

  private void undoFilling() throws IOException {
    if (!has(FILLING)) {
      return;
    }
    if (target.exists()) {
      target.checkHoldsOnlyJobFiles();
      removeTarget();
    }
    // Where a rename is a copy, a run can die with both names in place.
    if (has(CLEARING)) {
      fileSystem.delete(child(FILLING), false);
    } else {
      move(child(FILLING), child(CLEARING));
    }
  }

  // An atomic rename fails once another run has taken over the folder, and a delete would not.
  private void removeTarget() throws IOException {
    if (target.renamesAtomically()) {
      move(target.path(), child("dropped-" + UUID.randomUUID()));
    } else if (!fileSystem.delete(target.path(), true) && target.exists()) {
      throw new IOException("Cannot delete " + target.path());
    }
  }

  private void undoClearing() throws IOException {
    if (has(OLD)) {
      Map<FileStatus, Path> missing = new TreeMap<>();
      findMissing(fileSystem.getFileStatus(earlier()), target.path(), target.exists(), missing);
      transfer(missing);
    }
    if (has(OLD_MARKER) && target.exists()) {
      move(child(OLD_MARKER), target.marker());
    }
  }

  // Where a folder is renamed file by file, some files may still be at the target.
  private void findMissing(FileStatus from, Path to, boolean exists, Map<FileStatus, Path> missing)
      throws IOException {
    if (!exists) {
      missing.put(from, to);
    } else if (from.isDirectory()) {
      Set<String> present = target.children(to).stream().map(Path::getName).collect(toSet());
      for (FileStatus child : fileSystem.listStatus(from.getPath())) {
        String name = child.getPath().getName();
        findMissing(child, Storage.child(to, name), present.contains(name), missing);
      }
    }
  }

  private void move(Path from, Path to) throws IOException {
    if (Storage.isLocal(folder)) {
      FolderLock.holding(folder, () -> target.move(from, to));
    } else {
      target.move(from, to);
    }
  }

  private void removeWorkAreaIfEmpty() throws IOException {
    Path area = target.workArea();
    if (Storage.isLocal(area)) {
      // Hadoop would list and then delete, which also deletes anything created in between.
      Storage.localFile(area).delete();
      return;
    }
    try {
      fileSystem.delete(area, false);
    } catch (IOException failure) {
      // Stores report a folder that is not empty in different ways. An empty one does no harm.
    }
  }

  private boolean has(String name) throws IOException {
    return fileSystem.exists(child(name));
  }
}
