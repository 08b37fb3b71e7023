package io.overlap.store;

import io.overlap.kernel.keys.KeyForms;
import io.overlap.model.FilterInfo;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.store.format.FilterReader;
import io.overlap.store.format.PathFilterFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A saved Bloom filter that is queried without being loaded, whatever its size. A lookup reads and
 * checks only the 64 KiB pages that it needs, and so suits a few keys; for many, use {@link
 * BloomFilter#load}. It is safe for many threads and holds no file open. Once the filter has been
 * replaced, lookups fail on their checksums until it is opened again.
 */
public final class BloomFilterFile {
  private final FilterReader saved;
  private final KeyForm keyForm;

  private BloomFilterFile(FilterReader saved, KeyForm keyForm) {
    this.saved = saved;
    this.keyForm = keyForm;
  }

  /**
   * Reads the header of a filter's file or folder.
   *
   * @throws io.overlap.model.UsageException if it is not a complete filter of a known version
   */
  public static BloomFilterFile open(Path path) throws IOException {
    return of(FilterReader.open(new PathFilterFiles(path)));
  }

  /** Internal: a filter on another file system comes from {@code Overlap.filter(...).open()}. */
  public static BloomFilterFile of(FilterReader saved) {
    return new BloomFilterFile(saved, saved.header().terms().keyForm());
  }

  /** A view of this filter that normalizes keys by {@code steps}, in place of the recorded ones. */
  public BloomFilterFile withNormalization(List<Normalization> steps) {
    return new BloomFilterFile(saved, new KeyForm(keyForm.columns(), keyForm.integer(), steps));
  }

  /** The form that keys are put into before they are looked up. */
  public KeyForm keyForm() {
    return keyForm;
  }

  /** Reads every page, and throws {@link io.overlap.model.UsageException} if any is damaged. */
  public void check() throws IOException {
    saved.checkPages();
  }

  /** False if the key is certainly not a member. The filter's normalization is applied first. */
  public boolean mightContain(String key) throws IOException {
    return mightContain(List.of(key));
  }

  /** False if the key, given as the text of each of its columns, is certainly not a member. */
  public boolean mightContain(List<String> columns) throws IOException {
    return saved.mightContain(KeyForms.bytes(keyForm, columns));
  }

  /** The filter's state, as its header records it. */
  public FilterInfo info() {
    return saved.header().info();
  }
}
