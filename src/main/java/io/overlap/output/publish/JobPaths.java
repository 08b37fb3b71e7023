package io.overlap.output.publish;

import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/** The paths that a job reads and writes, so that it never writes over one of them. */
public final class JobPaths {
  private final List<Place> read = new ArrayList<>();
  private final List<Place> written = new ArrayList<>();

  private record Place(String role, Path path, String key) {
    Place(String role, Path path) {
      this(role, path, keyOf(path));
    }

    boolean overlaps(Place other) {
      return key.startsWith(other.key) || other.key.startsWith(key);
    }
  }

  /** Records a file or folder that the job reads. Throws if it clashes with a written one. */
  public void reads(Path path) {
    var place = new Place("input", path);
    written.forEach(other -> checkApart(other, place));
    read.add(place);
  }

  /** Records a path that the job writes. Throws if it is, contains or lies inside any other. */
  public void writes(String role, Path path) {
    var place = new Place(role, path);
    read.forEach(other -> checkApart(place, other));
    written.forEach(other -> checkApart(place, other));
    written.add(place);
  }

  /** {@code path} with the symbolic links in it followed, as far as the path exists. */
  static Path real(Path path) {
    if (!Storage.isLocal(path)) {
      return path;
    }
    java.nio.file.Path local = Storage.localFile(path).toPath();
    java.nio.file.Path existing = local;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    try {
      return new Path(
          "file", null, existing.toRealPath().resolve(existing.relativize(local)).toString());
    } catch (NoSuchFileException nameless) {
      // A link such as /dev/fd/63 leads to a pipe, which has no path.
      return path;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  // Hosts are compared without their ports, which one spelling may give and another leave out.
  private static String keyOf(Path path) {
    var uri = real(path).toUri();
    String host = String.valueOf(uri.getAuthority()).replaceFirst(":\\d+$", "");
    return (uri.getScheme() + "://" + host).toLowerCase(Locale.ROOT)
        + uri.getPath().replaceFirst("/?$", "/");
  }

  private static void checkApart(Place written, Place other) {
    if (written.overlaps(other)) {
      String relation =
          written.key.equals(other.key)
              ? "is"
              : written.key.length() < other.key.length() ? "contains" : "lies inside";
      throw new UsageException(
          "The %s %s %s the %s %s. Write it somewhere else."
              .formatted(
                  written.role,
                  Storage.display(written.path),
                  relation,
                  other.role,
                  Storage.display(other.path)));
    }
  }
}
