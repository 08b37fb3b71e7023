package io.overlap.output.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.overlap.model.UsageException;
import io.overlap.spark.Run;
import io.overlap.spark.storage.Storage;
import io.overlap.store.files.LocalPermissions;
import io.overlap.store.files.Owner;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * The path that an output is published to, and what can be done on its file system.
 *
 * @param isAlsoOutput whether a file of this name may be replaced, though no job writes such
 * @param run whose tasks may copy files, if Spark has started
 */
record Target(FileSystem fileSystem, Path path, Predicate<String> isAlsoOutput, @Nullable Run run) {
  private static final String PATIENCE_SETTING = "overlap.publish.patience";
  private static final long DEFAULT_PATIENCE_MILLIS = 60_000;
  private static final Pattern JOB_FILE =
      Pattern.compile(
          "\\.?(part-([mr]-)?\\d+([-._].*)?|_SUCCESS|_report\\.json|_filter|_batch\\.json|_manifest\\.json|_(common_)?metadata)(\\.crc)?");
  // A task that is outrun by a speculative attempt can create one of these after the job has
  // committed.
  private static final Pattern COMMITTERS_FOLDER =
      Pattern.compile("_temporary|__magic.*|\\.(spark|hive)-staging.*");
  private static final Set<String> SCHEMES_WITH_ATOMIC_RENAME =
      Set.of("file", "hdfs", "webhdfs", "swebhdfs");
  private static final int STICKY_BIT = 01000;
  private static final int MOUNT_POINT_FIELD = 4;

  static Target of(Storage storage, Path path) throws IOException {
    return new Target(storage.fileSystem(path), JobPaths.real(path), name -> false, null);
  }

  static Target of(Run run, Path path, Predicate<String> isAlsoOutput) throws IOException {
    return new Target(run.storage().fileSystem(path), JobPaths.real(path), isAlsoOutput, run);
  }

  String name() {
    return Storage.display(path);
  }

  Path marker() {
    return new Path(path, "_SUCCESS");
  }

  boolean exists() throws IOException {
    return fileSystem.exists(path);
  }

  boolean isFolder() throws IOException {
    return exists() && fileSystem.getFileStatus(path).isDirectory();
  }

  /** A file appears only when complete. A folder is complete once it has {@code _SUCCESS}. */
  boolean isComplete() throws IOException {
    return isFolder() ? fileSystem.exists(marker()) : exists();
  }

  /** Whether a folder is renamed in one step, and only into a folder that exists. */
  boolean renamesAtomically() {
    return SCHEMES_WITH_ATOMIC_RENAME.contains(path.toUri().getScheme());
  }

  /** How long a swap must stand still before its run counts as dead, where renames are copies. */
  long patienceMillis() {
    return fileSystem
        .getConf()
        .getTimeDuration(PATIENCE_SETTING, DEFAULT_PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  /**
   * The value of the partition folder {@code column=VALUE} whose work area is called {@code area},
   * if the name is short and plain.
   */
  static Optional<String> partitionValueOf(String area, String column) {
    Matcher name =
        Pattern.compile("\\.overlap-" + Pattern.quote(column) + "_(.+)-\\p{XDigit}+").matcher(area);
    return name.matches() ? Optional.of(name.group(1)) : Optional.empty();
  }

  /**
   * The hidden folder beside it that holds each run's {@link WorkFolder}. It is removed when empty.
   */
  Path workArea() {
    return new Path(path.getParent(), workAreaName(path.getName()));
  }

  static String workAreaName(String output) {
    String plain = output.replaceAll("[^\\w.-]", "_");
    long hash = UUID.nameUUIDFromBytes(output.getBytes(UTF_8)).getLeastSignificantBits();
    return ".overlap-%.60s-%x".formatted(plain, hash);
  }

  List<Path> children(Path folder) throws IOException {
    try {
      return Stream.of(fileSystem.listStatus(folder)).map(FileStatus::getPath).toList();
    } catch (FileNotFoundException absent) {
      return List.of();
    }
  }

  // Hadoop's local rename would fall back to copying, and any Hadoop rename onto an existing folder
  // moves the source inside it.
  void move(Path from, Path to) throws IOException {
    if (Storage.isLocal(to)) {
      Files.move(local(from), local(to), StandardCopyOption.ATOMIC_MOVE);
      // A checksum that Hadoop left for an earlier file would make its readers reject this one.
      fileSystem.delete(Storage.child(to.getParent(), "." + to.getName() + ".crc"), false);
    } else if (fileSystem.exists(to) || !fileSystem.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to);
    }
  }

  /** Restricts {@code folder} to users who can read the {@code old} paths. */
  void restrict(Path folder, List<Path> old) throws IOException {
    if (Storage.isLocal(path)) {
      new LocalPermissions().restrict(local(folder), local(old));
    } else {
      new HadoopPermissions(fileSystem).restrict(folder, old);
    }
  }

  /** Gives the {@code replacement} paths the permissions of the {@code old} ones. */
  void inherit(List<Path> replacement, List<Path> old) throws IOException {
    if (Storage.isLocal(path)) {
      new LocalPermissions().inherit(local(replacement), local(old));
    } else {
      new HadoopPermissions(fileSystem).inherit(replacement, old);
    }
  }

  /** Throws if the existing output cannot be renamed. */
  void checkMovable() throws IOException {
    if (Storage.isLocal(path) && isMountPoint()) {
      throw new UsageException(
          "%s is a mount point, which cannot be replaced. %s"
              .formatted(
                  name(),
                  isFolder()
                      ? "Write to a new name inside it, such as %s/result.".formatted(name())
                      : "Mount its folder instead."));
    }
    if ((isFolder() && !isWritable()) || (Storage.isLocal(path) && isAnothersUnderStickyBit())) {
      throw new UsageException(
          "%s cannot be replaced, as this user may not change it. Choose another name."
              .formatted(name()));
    }
  }

  // Linux lists mount points with blanks and backslashes in octal. Device numbers would miss a bind
  // mount.
  private boolean isMountPoint() throws IOException {
    var table = java.nio.file.Path.of("/proc/self/mountinfo");
    String listed = name().replace("\\", "\\134").replace(" ", "\\040").replace("\t", "\\011");
    return Files.isReadable(table)
        && new String(Files.readAllBytes(table), UTF_8)
            .lines()
            .anyMatch(mount -> mount.split(" ", -1)[MOUNT_POINT_FIELD].equals(listed));
  }

  // In a folder such as /tmp, only root and the owner of the entry or of the folder may rename it.
  private boolean isAnothersUnderStickyBit() throws IOException {
    var process = java.nio.file.Path.of("/proc/self");
    var parent = local(path.getParent());
    if (!Files.exists(process) || (number(parent, "unix:mode") & STICKY_BIT) == 0) {
      return false;
    }
    try {
      return !List.of(0, number(parent, "unix:uid"), number(local(path), "unix:uid"))
          .contains(number(process, "unix:uid"));
    } catch (NoSuchFileException movedByAnotherRun) {
      return false;
    }
  }

  private static int number(java.nio.file.Path file, String attribute) throws IOException {
    return (Integer) Files.getAttribute(file, attribute);
  }

  private boolean isWritable() throws IOException {
    if (Storage.isLocal(path)) {
      return Files.isWritable(local(path)) || !exists();
    }
    try {
      fileSystem.access(path, FsAction.WRITE);
      return true;
    } catch (AccessControlException refused) {
      // Only HDFS checks access on the server. For other stores Hadoop guesses from the mode bits,
      // ignoring access policies.
      return !renamesAtomically();
    }
  }

  private static java.nio.file.Path local(Path path) {
    return Storage.localFile(path).toPath();
  }

  private static List<java.nio.file.Path> local(List<Path> paths) {
    return paths.stream().map(Target::local).toList();
  }

  static boolean isWrittenByJobs(String name) {
    return JOB_FILE.matcher(name).matches() || COMMITTERS_FOLDER.matcher(name).matches();
  }

  void checkHoldsOnlyJobFiles() throws IOException {
    checkHoldsOnlyJobFiles(path);
  }

  private void checkHoldsOnlyJobFiles(Path folder) throws IOException {
    for (FileStatus entry : fileSystem.listStatus(folder)) {
      String entryName = entry.getPath().getName();
      if (entry.isDirectory() && COMMITTERS_FOLDER.matcher(entryName).matches()) {
        continue;
      }
      if (entry.isDirectory() && entryName.contains("=")) {
        checkHoldsOnlyJobFiles(entry.getPath());
      } else if (entry.isDirectory()
          || !(JOB_FILE.matcher(entryName).matches() || isAlsoOutput.test(entryName))
          || (entryName.equals(Owner.BATCH_FILE) && !folder.equals(path))) {
        throw new UsageException(
            "%s holds %s, which is not a job's output, so --overwrite leaves it alone. Choose another folder."
                .formatted(name(), entryName));
      }
    }
  }
}
