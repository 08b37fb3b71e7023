package io.overlap.input.table;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.FutureDataInputStreamBuilderImpl;

/**
 * A view of another file system, in which a Parquet footer has no logical type that Spark's Parquet
 * library does not know. That library cannot open a file with such a type, whichever columns are
 * read. Public because Hadoop instantiates it by reflection.
 */
public final class KnownTypesFileSystem extends FilterFileSystem {
  private static final String SAVED = "overlap.saved.";

  /** The changes to {@code settings} under which paths like {@code file} are read in this view. */
  static Map<String, String> settingsFor(Path file, Configuration settings) {
    List<String> keys = keys(file.toUri());
    Map<String, String> changes = new HashMap<>();
    keys.forEach(key -> changes.put(SAVED + key, settings.get(key, "")));
    changes.put(keys.get(0), KnownTypesFileSystem.class.getName());
    changes.put(keys.get(1), "true");
    return changes;
  }

  /** The settings that name a scheme's class, and that keep its instances out of Hadoop's cache. */
  private static List<String> keys(URI uri) {
    String ofClass = "fs." + uri.getScheme() + ".impl";
    return List.of(ofClass, ofClass + ".disable.cache");
  }

  @Override
  public void initialize(URI uri, Configuration settings) throws IOException {
    var restored = new Configuration(settings);
    for (String key : keys(uri)) {
      String saved = settings.get(SAVED + key, "");
      if (saved.isEmpty()) {
        restored.unset(key);
      } else {
        restored.set(key, saved);
      }
    }
    fs = FileSystem.get(uri, restored);
    super.initialize(uri, restored);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferBytes) throws IOException {
    FSDataInputStream in = fs.open(path, bufferBytes);
    try {
      StoredFooter footer = StoredFooter.read(in, fs.getFileStatus(path).getLen()).orElse(null);
      return footer == null
          ? in
          : new FSDataInputStream(new Overlaid(in, footer.start(), footer.withKnownTypes()));
    } catch (IOException | RuntimeException failure) {
      in.close();
      throw failure;
    }
  }

  @Override
  public FutureDataInputStreamBuilder openFile(Path path) throws IOException {
    return new FutureDataInputStreamBuilderImpl(this, path) {
      @Override
      public CompletableFuture<FSDataInputStream> build() throws IOException {
        return CompletableFuture.completedFuture(open(path));
      }
    };
  }

  /** The other file system may be shared, and stays open. */
  @Override
  public void close() {}

  /** A stream with other bytes in one stretch. */
  private static final class Overlaid extends FSInputStream {
    private final FSDataInputStream in;
    private final long start;
    private final byte[] overlay;

    Overlaid(FSDataInputStream in, long start, byte[] overlay) {
      this.in = in;
      this.start = start;
      this.overlay = overlay;
    }

    @Override
    public int read() throws IOException {
      var one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      long position = in.getPos();
      int count = in.read(bytes, offset, length);
      long from = Math.max(position, start);
      long to = Math.min(position + count, start + overlay.length);
      if (from < to) {
        System.arraycopy(
            overlay, (int) (from - start), bytes, offset + (int) (from - position), (int) (to - from));
      }
      return count;
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) throws IOException {
      return in.seekToNewSource(position);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
