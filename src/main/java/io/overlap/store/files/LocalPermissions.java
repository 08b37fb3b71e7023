package io.overlap.store.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Permissions on a local disk. Java cannot reach POSIX access control lists, so those go through
 * {@code getfacl} and {@code setfacl} where these are installed.
 */
public final class LocalPermissions extends Permissions<Path> {
  private static final int MODE_BITS = 07777;

  /** Restricts {@code folder} to its owner. */
  public void makePrivate(Path folder) throws IOException {
    if (entry(folder).isPresent()) {
      setMode(folder, Access.OWNER);
    }
  }

  @Override
  protected Optional<Entry<Path>> entry(Path path) throws IOException {
    if (!path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return Optional.empty();
    }
    try {
      Map<String, Object> unix = Files.readAttributes(path, "unix:isDirectory,mode,uid,gid");
      return Optional.of(
          new Entry<>(
              path,
              Boolean.TRUE.equals(unix.get("isDirectory")),
              (Integer) Objects.requireNonNull(unix.get("mode")) & MODE_BITS,
              String.valueOf(unix.get("uid")),
              String.valueOf(unix.get("gid"))));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  @Override
  protected List<Entry<Path>> children(Path folder) throws IOException {
    List<Entry<Path>> entries = new ArrayList<>();
    try (Stream<Path> paths = Files.list(folder)) {
      for (Path path : paths.toList()) {
        entry(path).ifPresent(entries::add);
      }
    } catch (NoSuchFileException movedByAnotherRun) {
      return List.of();
    }
    return entries;
  }

  @Override
  protected String acl(Path path) {
    // No header, numeric names, no comments, and nothing at all for a plain mode.
    return run("getfacl", "-cnEs", "--", path.toString()).orElse("").strip().replace('\n', ',');
  }

  @Override
  protected void setAcl(Path path, String acl) throws IOException {
    if (run("setfacl", acl.isEmpty() ? "-b" : "--set=" + acl, "--", path.toString()).isEmpty()) {
      throw new IOException("Cannot set the access control list of " + path);
    }
  }

  @Override
  protected void setMode(Path path, int mode) throws IOException {
    Files.setAttribute(path, "unix:mode", mode);
  }

  @Override
  protected boolean trySetOwner(Path path, String owner) throws IOException {
    return trySet(path, "unix:uid", owner);
  }

  @Override
  protected boolean trySetGroup(Path path, String group) throws IOException {
    return trySet(path, "unix:gid", group);
  }

  private static boolean trySet(Path path, String attribute, String id) throws IOException {
    try {
      Files.setAttribute(path, attribute, Integer.valueOf(id));
      return true;
    } catch (FileSystemException refused) {
      return false;
    }
  }

  /** What the command prints. Empty if it is not installed, or fails. */
  private static Optional<String> run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectError(Redirect.DISCARD).start();
      String out = new String(process.getInputStream().readAllBytes(), UTF_8);
      return process.onExit().join().exitValue() == 0 ? Optional.of(out) : Optional.empty();
    } catch (IOException notInstalled) {
      return Optional.empty();
    }
  }
}
