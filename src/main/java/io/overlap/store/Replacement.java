package io.overlap.store;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.overlap.store.files.LocalOwners;
import io.overlap.store.files.LocalPermissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Replaces a local file or flat folder without Hadoop: stages the new one beside it, gives it the
 * old one's permissions, and renames it into place.
 */
final class Replacement {
  interface Content {
    void writeAt(Path staged) throws IOException;
  }

  private Replacement() {}

  static void write(Path target, Content content) throws IOException {
    new LocalOwners().check(target, Set.of());
    // Files.createTempDirectory makes a folder that only this user can read.
    Path work = Files.createTempDirectory(target.toAbsolutePath().resolveSibling(""), ".overlap-");
    Path staged = work.resolve("new");
    try {
      content.writeAt(staged);
      new LocalPermissions().inherit(List.of(staged), List.of(target));
      replace(target, staged, work.resolve("old"));
    } finally {
      delete(staged);
      // The work folder is kept if it holds an earlier folder that could not be restored.
      if (!Files.exists(work.resolve("old"))) {
        Files.delete(work);
      }
    }
  }

  private static void replace(Path target, Path staged, Path earlier) throws IOException {
    if (!Files.exists(target) || !(Files.isDirectory(target) || Files.isDirectory(staged))) {
      Files.move(staged, target, ATOMIC_MOVE);
      return;
    }
    Files.move(target, earlier, ATOMIC_MOVE);
    try {
      Files.move(staged, target, ATOMIC_MOVE);
    } catch (IOException e) {
      Files.move(earlier, target, ATOMIC_MOVE);
      throw e;
    }
    delete(earlier);
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      try (Stream<Path> parts = Files.list(path)) {
        for (Path part : parts.toList()) {
          Files.delete(part);
        }
      }
    }
    Files.deleteIfExists(path);
  }
}
