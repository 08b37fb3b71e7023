package io.overlap.job.lifecycle;

import io.overlap.engine.bloom.SavedShards;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.model.FilterInfo;
import io.overlap.model.KeyForm;
import io.overlap.model.OverlapException;
import io.overlap.model.UsageException;
import io.overlap.spark.storage.Storage;
import io.overlap.store.format.FilterFiles;
import io.overlap.store.format.FilterHeader;
import io.overlap.store.format.FilterReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;

/** A saved filter on any Hadoop file system, whose header has been read and accepted. */
public final class HadoopFilter implements SavedShards {
  private static final long serialVersionUID = 1L;

  private final HadoopFiles files;
  private final FilterHeader header;
  private final boolean folder;

  private HadoopFilter(HadoopFiles files, FilterReader saved) {
    this.files = files;
    this.header = saved.header();
    this.folder = saved.isFolder();
  }

  public static HadoopFilter open(Storage storage, String location) {
    return open(storage, storage.resolve(location));
  }

  public static HadoopFilter open(Storage storage, Path path) {
    return open(new HadoopFiles(storage, path));
  }

  private static HadoopFilter open(HadoopFiles files) {
    try {
      return new HadoopFilter(files, FilterReader.open(files));
    } catch (IOException failure) {
      throw new UsageException("Cannot read the filter " + files.name() + ": " + failure, failure);
    }
  }

  /** Throws if another job has replaced the filter since it was opened. */
  public void checkUnchanged() {
    if (!Arrays.equals(open(files).header.toBytes(), header.toBytes())) {
      throw new OverlapException(
          name() + " was changed by something else meanwhile, and is left as it is. Run again.");
    }
  }

  public KeyForm keyForm() {
    return header.terms().keyForm();
  }

  public String name() {
    return files.name();
  }

  public FilterHeader header() {
    return header;
  }

  /** For reading it in this process. */
  public FilterReader saved() {
    return new FilterReader(files, header, folder);
  }

  @Override
  public FilterShape shape() {
    return header.shape();
  }

  @Override
  public FilterInfo info() {
    return header.info();
  }

  @Override
  public FilterShard readShard(int index) throws IOException {
    return saved().readShard(index);
  }

  private static final class HadoopFiles implements FilterFiles, Serializable {
    private static final long serialVersionUID = 1L;

    private final Storage storage;
    private final Path path;

    HadoopFiles(Storage storage, Path path) {
      this.storage = storage;
      this.path = path;
    }

    @Override
    public String name() {
      return Storage.display(path);
    }

    @Override
    public boolean isFolder() throws IOException {
      return length(WHOLE) >= 0 && storage.fileSystem(path).getFileStatus(path).isDirectory();
    }

    @Override
    public long length(String part) throws IOException {
      try {
        return storage.fileSystem(path).getFileStatus(pathOf(part)).getLen();
      } catch (FileNotFoundException absent) {
        return -1;
      }
    }

    @Override
    public InputStream open(String part, long offset) throws IOException {
      FSDataInputStream in = storage.fileSystem(path).open(pathOf(part));
      try {
        in.seek(offset);
        return in;
      } catch (IOException failure) {
        in.close();
        throw failure;
      }
    }

    private Path pathOf(String part) {
      return part.equals(WHOLE) ? path : Storage.child(path, part);
    }
  }
}
