package io.overlap.input.files;

import io.overlap.model.Compression;
import io.overlap.model.OverlapException;
import io.overlap.spark.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** A range of a file's bytes. The records that start inside it belong to it. */
public final class FilePiece implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Path path;
  private final long fileBytes;
  private final long modifiedMillis;
  private final long start;
  private final long endExclusive;

  public FilePiece(FileStatus file, long start, long endExclusive) {
    path = file.getPath();
    fileBytes = file.getLen();
    modifiedMillis = file.getModificationTime();
    this.start = start;
    this.endExclusive = endExclusive;
  }

  public Path path() {
    return path;
  }

  public long start() {
    return start;
  }

  public long endExclusive() {
    return endExclusive;
  }

  public boolean isLast() {
    return endExclusive == fileBytes;
  }

  /** Another range of the same file. */
  public FilePiece range(long newStart, long newEndExclusive) {
    return new FilePiece(status(), newStart, newEndExclusive);
  }

  /** The file as it was listed. */
  public FileStatus status() {
    return new FileStatus(fileBytes, false, 0, 0, modifiedMillis, path);
  }

  public FilePiece wholeFile() {
    return range(0, fileBytes);
  }

  public Compression compression() {
    return Compression.of(path.getName());
  }

  public OverlapException unreadable(IOException failure) {
    return new OverlapException(
        "Cannot read %s: %s".formatted(Storage.display(path), failure.getMessage()), failure);
  }

  public static OverlapException changed(String name) {
    return new OverlapException(
        name + " changed while it was being read. Run again once nothing is writing to it.");
  }

  /** Throws unless the file is as it was when listed. Called after the piece is read. */
  public void checkUnchanged(Storage storage) throws IOException {
    try {
      FileStatus now = storage.fileSystem(path).getFileStatus(path);
      if (now.getLen() == fileBytes && isSameTime(now.getModificationTime(), modifiedMillis)) {
        return;
      }
    } catch (FileNotFoundException removed) {
      // A file that was removed counts as changed.
    }
    throw changed(Storage.display(path));
  }

  /** Some stores list milliseconds, and give whole seconds when asked about one object. */
  private static boolean isSameTime(long oneMillis, long otherMillis) {
    boolean isRounded = oneMillis % 1000 == 0 || otherMillis % 1000 == 0;
    return Math.abs(oneMillis - otherMillis) < (isRounded ? 1000 : 1);
  }
}
