package io.overlap.input;

import io.overlap.model.UsageException;
import io.overlap.spark.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;

/**
 * The files that an input's name stands for.
 *
 * @param roots the files and folders that were named or matched
 * @param files every data file at or under them, in order of path
 */
public record InputFiles(List<FileStatus> roots, List<FileStatus> files) {
  /** Lists a file, a folder or a glob. A name that exists is never taken as a glob. */
  public static InputFiles list(Storage storage, String location) {
    Path path = storage.resolve(location);
    try {
      FileSystem fileSystem = storage.fileSystem(path);
      List<FileStatus> roots = roots(fileSystem, path);
      if (roots.isEmpty()) {
        throw new UsageException(
            "No file matches %s. Check the path%s."
                .formatted(
                    location, location.equals("-") ? "; standard input cannot be read" : ""));
      }
      Map<Path, FileStatus> files = new TreeMap<>();
      for (FileStatus root : roots) {
        collect(fileSystem, root, files);
      }
      var listed = new InputFiles(roots, List.copyOf(files.values()));
      if (files.isEmpty() && !listed.foldersWithoutSuccess(storage).isEmpty()) {
        throw new UsageException(
            "%s holds no data file. Names that start with _ or . are skipped unless named outright."
                .formatted(location));
      }
      return listed;
    } catch (IOException failure) {
      throw new UsageException(
          "Cannot list %s: %s. Check the path, its links and its permissions."
              .formatted(location, failure.getMessage()),
          failure);
    }
  }

  /** What {@code path} names or matches, without looking inside folders. */
  public static List<FileStatus> roots(FileSystem fileSystem, Path path) throws IOException {
    return fileSystem.exists(path)
        ? List.of(fileSystem.getFileStatus(path))
        : glob(fileSystem, path);
  }

  /** The size on disk. */
  public long bytes() {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  /** The folders that no job has marked complete: roots, and those of roots named as parts. */
  public List<Path> foldersWithoutSuccess(Storage storage) throws IOException {
    Set<Path> folders = new LinkedHashSet<>();
    for (FileStatus root : roots) {
      if (root.isDirectory()) {
        folders.add(root.getPath());
      } else if (root.getPath().getName().startsWith("part-")) {
        folders.add(root.getPath().getParent());
      }
    }
    List<Path> unmarked = new ArrayList<>();
    for (Path folder : folders) {
      if (!storage.fileSystem(folder).exists(new Path(folder, "_SUCCESS"))) {
        unmarked.add(folder);
      }
    }
    return unmarked;
  }

  private static void collect(FileSystem fileSystem, FileStatus entry, Map<Path, FileStatus> files)
      throws IOException {
    Path path = entry.getPath();
    if (entry.isDirectory()) {
      for (FileStatus child : children(fileSystem, path, name -> !isMarker(name))) {
        collect(fileSystem, child, files);
      }
    } else if (Storage.isLocal(path) && !Files.isRegularFile(Storage.localFile(path).toPath())) {
      throw new UsageException(
          "%s is a pipe or a device, which Spark's tasks cannot read. Save it to a file first."
              .formatted(Storage.display(path)));
    } else {
      files.put(path, entry);
    }
  }

  private static boolean isMarker(String name) {
    return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
  }

  // Hadoop's own globbing fails on any folder that holds a name with a colon.
  private static List<FileStatus> glob(FileSystem fileSystem, Path pattern) throws IOException {
    List<FileStatus> matches = new ArrayList<>();
    for (String alternative : GlobExpander.expand(pattern.toUri().getPath())) {
      List<Path> paths = List.of(new Path(pattern, "/"));
      for (String segment : alternative.substring(1).split("/", 0)) {
        paths =
            segment.equals("**")
                ? withSubfolders(fileSystem, paths)
                : match(fileSystem, paths, segment);
      }
      for (Path path : paths) {
        matches.add(fileSystem.getFileStatus(path));
      }
    }
    return matches;
  }

  private static List<Path> withSubfolders(FileSystem fileSystem, List<Path> paths)
      throws IOException {
    List<Path> folders = new ArrayList<>();
    for (Path path : paths) {
      if (fileSystem.getFileStatus(path).isDirectory()) {
        folders.add(path);
      }
    }
    for (int i = 0; i < folders.size(); i++) {
      children(fileSystem, folders.get(i), name -> !isMarker(name)).stream()
          .filter(FileStatus::isDirectory)
          .forEach(child -> folders.add(child.getPath()));
    }
    return folders;
  }

  private static List<Path> match(FileSystem fileSystem, List<Path> folders, String segment)
      throws IOException {
    List<Path> matches = new ArrayList<>();
    for (Path folder : folders) {
      Path literal = Storage.child(folder, segment);
      if (fileSystem.exists(literal)) {
        matches.add(literal);
        continue;
      }
      GlobPattern glob = compile(segment);
      if (fileSystem.getFileStatus(folder).isDirectory()) {
        Predicate<String> wanted =
            name -> glob.matches(name) && !(isMarker(name) && isWildcard(segment, name));
        children(fileSystem, folder, wanted).forEach(child -> matches.add(child.getPath()));
      }
    }
    return matches;
  }

  // The exception's class is one that Hadoop has relocated.
  private static GlobPattern compile(String segment) {
    try {
      return new GlobPattern(segment);
    } catch (RuntimeException malformed) {
      throw new UsageException(
          "No file is named %s, and it is not a valid glob. Close each [ and {.".formatted(segment),
          malformed);
    }
  }

  /** Whether the marker's first character is matched without being spelled out. */
  private static boolean isWildcard(String segment, String marker) {
    return segment.charAt(0) != marker.charAt(0) && !segment.matches("\\{[^*?\\[]*");
  }

  private static List<FileStatus> children(
      FileSystem fileSystem, Path folder, Predicate<String> wanted) throws IOException {
    if (!Storage.isLocal(folder)) {
      return List.of(fileSystem.listStatus(folder, child -> wanted.test(child.getName())));
    }
    // Hadoop's local listing passes over a broken link in silence.
    String[] names = Storage.localFile(folder).list();
    if (names == null) {
      throw new FileNotFoundException(Storage.display(folder) + " cannot be opened");
    }
    List<FileStatus> children = new ArrayList<>();
    for (String name : names) {
      if (wanted.test(name)) {
        children.add(fileSystem.getFileStatus(Storage.child(folder, name)));
      }
    }
    return children;
  }
}
