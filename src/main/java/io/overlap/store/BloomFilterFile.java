package io.overlap.store;

import io.overlap.kernel.KeyForms;
import io.overlap.model.FilterInfo;
import io.overlap.store.format.PathFilterFiles;
import io.overlap.store.format.SavedFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A saved Bloom filter that is queried where it lies, whatever its size. A lookup reads and checks
 * only the 64 KiB pages that decide it, and so suits a few keys; for many, use {@link
 * BloomFilter#load}. It is safe for many threads and holds no file open. Once the filter has been
 * replaced, lookups fail on their checksums until it is opened again.
 */
public final class BloomFilterFile {
  private final SavedFilter saved;

  private BloomFilterFile(SavedFilter saved) {
    this.saved = saved;
  }

  /**
   * Reads the header of a filter's file or folder.
   *
   * @throws io.overlap.model.UsageException if it is not a whole filter of a known version
   */
  public static BloomFilterFile open(Path path) throws IOException {
    return new BloomFilterFile(SavedFilter.open(new PathFilterFiles(path)));
  }

  /** False if the key is certainly not a member. The filter's normalisation is applied first. */
  public boolean mightContain(String key) throws IOException {
    return mightContain(List.of(key));
  }

  /** As {@link #mightContain(String)}, for a key given as the text of each of its columns. */
  public boolean mightContain(List<String> columns) throws IOException {
    return saved.mightContain(KeyForms.bytes(saved.header().terms().keyForm(), columns));
  }

  /** The filter's state, as its header records it. */
  public FilterInfo info() {
    return saved.header().info();
  }
}
