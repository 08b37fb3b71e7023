package io.overlap.input.files;

import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;

/** Matches globs against a {@link Listing}. Hadoop's own fails on a name with a colon. */
public final class Globs {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{\\\\]");
  private static final String ANY_DEPTH = "**";

  private Globs() {}

  /** What {@code path} names or matches. A name that exists is never taken as a glob. */
  public static List<FileStatus> roots(Listing listing, Path path) throws IOException {
    Optional<FileStatus> named = listing.status(path);
    if (named.isPresent()) {
      return List.of(named.get());
    }
    List<FileStatus> matches = new ArrayList<>();
    for (List<String> segments : alternatives(path)) {
      Path base = new Path(path, "/");
      int next = 0;
      while (next < segments.size() && isLiteral(listing, base, segments.get(next))) {
        base = Storage.child(base, segments.get(next++));
      }
      List<FileStatus> found = listing.status(base).stream().toList();
      for (String segment : segments.subList(next, segments.size())) {
        List<FileStatus> folders = found.stream().filter(FileStatus::isDirectory).toList();
        found =
            segment.equals(ANY_DEPTH)
                ? withSubfolders(listing, folders)
                : match(listing, folders, segment);
      }
      matches.addAll(found);
    }
    return matches;
  }

  /** Whether {@code pattern} would match {@code file}, or a folder above it, once that exists. */
  public static boolean covers(Path pattern, Path file) throws IOException {
    return new Path(pattern, "/").equals(new Path(file, "/"))
        && alternatives(pattern).stream()
            .anyMatch(segments -> covers(segments, segmentsOf(file.toUri().getPath())));
  }

  private static boolean covers(List<String> segments, List<String> names) {
    if (segments.isEmpty() || names.isEmpty()) {
      return segments.isEmpty();
    }
    List<String> laterSegments = segments.subList(1, segments.size());
    List<String> laterNames = names.subList(1, names.size());
    if (segments.get(0).equals(ANY_DEPTH)) {
      return covers(laterSegments, names)
          || (!Markers.isSkipped(names.get(0)) && covers(segments, laterNames));
    }
    return (segments.get(0).equals(names.get(0)) || matcher(segments.get(0)).test(names.get(0)))
        && covers(laterSegments, laterNames);
  }

  private static List<List<String>> alternatives(Path pattern) throws IOException {
    return GlobExpander.expand(pattern.toUri().getPath()).stream().map(Globs::segmentsOf).toList();
  }

  private static List<String> segmentsOf(String path) {
    return List.of(StringUtils.split(path, '/'));
  }

  private static boolean isLiteral(Listing listing, Path folder, String segment)
      throws IOException {
    return !WILDCARD.matcher(segment).find()
        || listing.status(Storage.child(folder, segment)).isPresent();
  }

  private static List<FileStatus> withSubfolders(Listing listing, List<FileStatus> tops)
      throws IOException {
    List<FileStatus> folders = new ArrayList<>(tops);
    // Links can lead in a circle.
    Set<Path> seen = new HashSet<>();
    for (int i = 0; i < folders.size(); i++) {
      listing.fetchTree(folders.get(i).getPath());
      for (FileStatus child : match(listing, List.of(folders.get(i)), "*")) {
        if (child.isDirectory() && seen.add(FolderWalk.real(child.getPath()))) {
          folders.add(child);
        }
      }
    }
    return folders;
  }

  private static List<FileStatus> match(Listing listing, List<FileStatus> folders, String segment)
      throws IOException {
    List<FileStatus> matches = new ArrayList<>();
    for (FileStatus folder : folders) {
      SortedSet<String> names = listing.names(folder.getPath());
      boolean isName = !segment.equals("*") && names.contains(segment);
      for (String name :
          isName ? List.of(segment) : names.stream().filter(matcher(segment)).toList()) {
        matches.add(listing.child(folder.getPath(), name));
      }
    }
    return matches;
  }

  /**
   * Matches names against one segment of a glob. A name that is normally skipped, such as a hidden
   * file's, matches only if the segment lists names or itself looks like a skipped name.
   */
  private static Predicate<String> matcher(String segment) {
    GlobPattern glob = compile(segment);
    boolean listsNames = segment.matches("\\{[^*?\\[]*");
    return name ->
        glob.matches(name)
            && (listsNames
                || !Markers.isSkipped(name)
                || Markers.isSkipped(segment.replaceAll("[*?]", "x")));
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
}
