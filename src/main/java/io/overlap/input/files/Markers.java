package io.overlap.input.files;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names in a folder that are not data. */
public final class Markers {
  public static final String SUCCESS = "_SUCCESS";

  // Hidden names, editors' backups and locks, S3's folder markers, and what Windows leaves behind.
  private static final Pattern SKIPPED =
      Pattern.compile(
          "(?s)\\..*|_[^=]*|[^=]*~|#.*#|~\\$.*|.*_\\$folder\\$|Thumbs\\.db|desktop\\.ini|.*:Zone\\.Identifier");
  private static final Pattern BACKUP = Pattern.compile("(?s)(.+)(?:\\.bak|\\.orig|~)");
  private static final Pattern BEING_COPIED =
      Pattern.compile("(?s).*\\.(_COPYING_|crdownload|filepart)");
  private static final Pattern COMMITTERS_FOLDER = Pattern.compile("_temporary|__magic.*");

  private Markers() {}

  /** Whether a name is passed over in a folder. {@code _k=v} is a partition, and is not. */
  public static boolean isSkipped(String name) {
    return SKIPPED.matcher(name).matches();
  }

  /** Whether {@code name} is a backup of a file beside it. */
  static boolean isBackup(String name, Set<String> siblings) {
    Matcher backup = BACKUP.matcher(name);
    return backup.matches() && siblings.contains(backup.group(1));
  }

  /** Whether the name is one that a program gives a file until it is whole. */
  static boolean isBeingCopied(String name) {
    return BEING_COPIED.matcher(name).matches();
  }

  /** Among a folder's names, the sign of a job that has begun to write it and has not finished. */
  static Optional<String> unfinishedJob(Set<String> names) {
    return names.contains(SUCCESS)
        ? Optional.empty()
        : names.stream().filter(COMMITTERS_FOLDER.asMatchPredicate()).findFirst();
  }
}
