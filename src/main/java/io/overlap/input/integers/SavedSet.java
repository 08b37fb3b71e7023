package io.overlap.input.integers;

import io.overlap.input.files.FilePiece;
import io.overlap.input.files.Splits;
import io.overlap.kernel.roaring.RoaringCursor;
import io.overlap.kernel.roaring.RoaringIndex;
import io.overlap.kernel.roaring.RoaringInput;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;

/** One Roaring file whose headers were checked on the driver, for tasks to enter at any key. */
final class SavedSet implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Storage storage;
  private final FilePiece whole;
  private final RoaringFormat format;
  private final RoaringIndex index;

  /** An open file. */
  record Opened(RoaringCursor cursor, Closeable file) implements Closeable {
    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  SavedSet(Storage storage, FileStatus file, RoaringFormat format) {
    this.storage = storage;
    this.format = format;
    whole = new FilePiece(file, 0, file.getLen());
    if (Splits.isCompressed(file)) {
      throw new UsageException(
          Storage.display(file.getPath())
              + " is compressed, and a saved set is read in place. Decompress it first.");
    }
    try (FSDataInputStream in = openFile()) {
      index = RoaringIndex.of(inputOf(in));
    } catch (IOException failure) {
      throw whole.unreadable(failure);
    }
  }

  RoaringIndex index() {
    return index;
  }

  /** Opens the file, which must be as it was when it was checked. */
  Opened open() throws IOException {
    FSDataInputStream in = openFile();
    try {
      whole.checkUnchanged(storage);
    } catch (IOException | RuntimeException failure) {
      in.close();
      throw failure;
    }
    return new Opened(new RoaringCursor(inputOf(in), index), in);
  }

  private FSDataInputStream openFile() throws IOException {
    return storage.fileSystem(whole.path()).open(whole.path());
  }

  private RoaringInput inputOf(FSDataInputStream in) {
    // Seeking, unlike a positioned read, lets an object store keep one request streaming.
    return new RoaringInput(
        Storage.display(whole.path()),
        format,
        whole.endExclusive(),
        (position, into, offset, length) -> {
          try {
            in.seek(position);
            in.readFully(into, offset, length);
          } catch (IOException failure) {
            throw whole.unreadable(failure);
          }
        });
  }
}
