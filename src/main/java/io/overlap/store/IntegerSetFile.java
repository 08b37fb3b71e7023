package io.overlap.store;

import io.overlap.kernel.roaring.RoaringCursor;
import io.overlap.kernel.roaring.RoaringIndex;
import io.overlap.kernel.roaring.RoaringInput;
import io.overlap.model.BitmapInfo;
import io.overlap.model.RoaringFormat;
import io.overlap.model.UsageException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * A saved integer set that is queried without being loaded, in a megabyte or two of memory. Opening
 * it reads and checks the headers; a query reads and checks one container of at most 65,536 values.
 * Its methods are synchronized. For many queries, load an {@link IntegerSet} instead.
 */
public final class IntegerSetFile implements Closeable {
  private final Closeable file;
  private final RoaringInput input;
  private final RoaringIndex index;
  private final RoaringCursor cursor;

  private IntegerSetFile(RoaringInput input, Closeable file) throws IOException {
    this.file = file;
    this.input = input;
    this.index = RoaringIndex.of(input);
    this.cursor = new RoaringCursor(input, index);
  }

  /** Opens a file in the {@linkplain RoaringFormat#ofFileName layout that its name implies}. */
  public static IntegerSetFile open(Path path) throws IOException {
    return open(path, RoaringFormat.ofFileName(path.toString()));
  }

  /**
   * Opens a file of the given layout.
   *
   * @throws UsageException if its headers are damaged, or it is cut short
   */
  public static IntegerSetFile open(Path path, RoaringFormat format) throws IOException {
    var file = new RandomAccessFile(path.toFile(), "r");
    RoaringInput.Bytes bytes =
        (position, into, offset, length) -> {
          file.seek(position);
          file.readFully(into, offset, length);
        };
    return of(new RoaringInput(path.toString(), format, file.length(), bytes), file);
  }

  /** Internal: a set on other storage. It owns {@code file}, and closes it on failure. */
  public static IntegerSetFile of(RoaringInput input, Closeable file) throws IOException {
    try {
      return new IntegerSetFile(input, file);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /**
   * Whether the set holds {@code value}.
   *
   * @throws UsageException if the container that would hold it is damaged
   */
  public synchronized boolean contains(long value) throws IOException {
    return cursor.contains(value);
  }

  /** The number of values, from the headers. */
  public long count() {
    return index.count();
  }

  /**
   * Streams through the whole file and describes it.
   *
   * @throws UsageException if any container is damaged
   */
  public synchronized BitmapInfo info() throws IOException {
    return index.describe(input);
  }

  /** Closes the file, after which only {@link #count} may be called. */
  @Override
  public void close() throws IOException {
    file.close();
  }
}
