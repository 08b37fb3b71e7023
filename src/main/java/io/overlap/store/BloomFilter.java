package io.overlap.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import io.overlap.kernel.filter.FilterFill;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.FilterSizing;
import io.overlap.kernel.keys.KeyForms;
import io.overlap.model.FilterInfo;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.FilterPlan;
import io.overlap.model.KeyForm;
import io.overlap.model.UsageException;
import io.overlap.model.internal.Sizes;
import io.overlap.store.format.FilterHeader;
import io.overlap.store.format.FilterReader;
import io.overlap.store.format.FilterTerms;
import io.overlap.store.format.PathFilterFiles;
import io.overlap.store.format.ShardReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.StampedLock;

/**
 * A Bloom filter in memory, in the format of the {@code bloom} commands. It needs neither Spark nor
 * Hadoop.
 *
 * <pre>{@code
 * BloomFilter taken = BloomFilter.create(1_000_000, 0.01);
 * taken.add("ann");
 * taken.mightContain("ann"); // true
 * taken.save(Path.of("taken.bloom"));
 * }</pre>
 *
 * <p>Every method is safe for many threads. Lookups never wait. Changes run concurrently, and wait
 * only while the filter is being saved.
 *
 * <p>Each key is first put into the filter's {@link KeyForm}. A key that is then empty is missing:
 * it is never added and never present. A number is the same key as its decimal string.
 */
public final class BloomFilter {
  private final FilterTerms terms;
  private final FilterShard[] shards;
  private final Hasher64 hasher;

  /** Shared by changes and exclusive to saving, whose checksums need cells that do not change. */
  private final StampedLock lock = new StampedLock();

  private volatile boolean removedAny;

  private interface Loader {
    FilterShard load(int index) throws IOException;
  }

  private BloomFilter(FilterTerms terms, FilterShard[] shards) {
    this.terms = terms;
    this.shards = shards;
    this.hasher = terms.shape().hasher();
  }

  /** The filter that options with expected keys call for, whatever its size. */
  public static FilterPlan plan(FilterOptions options) {
    long keys = FilterSizing.expectedKeys(options);
    FilterShape shape = FilterSizing.shape(options, keys);
    return new FilterPlan(
        shape.kind(),
        keys,
        shape.cells(),
        shape.hashes(),
        shape.bytes(),
        FilterSizing.rate(shape, keys));
  }

  /** An empty filter of text keys that has the rate {@code fpp} up to {@code expectedKeys} keys. */
  public static BloomFilter create(long expectedKeys, double fpp) {
    return create(FilterOptions.defaults().withExpectedKeys(expectedKeys).withFpp(fpp));
  }

  /** An empty filter of text keys. The options must give the expected keys. */
  public static BloomFilter create(FilterOptions options) {
    return create(options, KeyForm.TEXT);
  }

  /**
   * An empty filter. The options must give the expected keys.
   *
   * @throws UsageException if it would be larger than the heap or than the options allow
   */
  public static BloomFilter create(FilterOptions options, KeyForm keyForm) {
    long keys = FilterSizing.expectedKeys(options);
    FilterShape shape = FilterSizing.shape(options, keys);
    FilterSizing.requireWithinLimit(shape, options, keys);
    requireRoom(shape);
    FilterShard[] shards = new FilterShard[shape.shards()];
    Arrays.setAll(shards, index -> FilterShard.empty(shape, index));
    double promisedFpp = FilterSizing.promisedRate(shape, options, keys);
    return new BloomFilter(new FilterTerms(shape, keyForm, promisedFpp), shards);
  }

  /**
   * Loads the file or the folder of a saved filter.
   *
   * @throws UsageException if it is damaged, of a later version, or larger than the heap
   */
  public static BloomFilter load(Path path) throws IOException {
    FilterReader saved = FilterReader.open(new PathFilterFiles(path));
    return load(saved.header(), saved::readShard);
  }

  /** Reads what {@link #writeTo} wrote, or a filter of one file, and leaves the stream open. */
  public static BloomFilter readFrom(InputStream in) throws IOException {
    String name = "in the stream";
    FilterHeader header = FilterHeader.read(in, name);
    return load(header, index -> new ShardReader(header, index, name).read(in));
  }

  private static BloomFilter load(FilterHeader header, Loader loader) throws IOException {
    requireRoom(header.shape());
    List<FilterShard> shards = new ArrayList<>();
    for (int index = 0; index < header.shape().shards(); index++) {
      shards.add(loader.load(index));
    }
    return new BloomFilter(header.terms(), shards.toArray(FilterShard[]::new));
  }

  private static void requireRoom(FilterShape shape) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    if (shape.bytes() >= heapBytes) {
      throw new UsageException(
          "The filter takes %s, and the heap is %s. Raise -Xmx, or query a saved filter in place with BloomFilterFile."
              .formatted(Sizes.format(shape.bytes()), Sizes.format(heapBytes)));
    }
  }

  /** False if the key is certainly not a member. */
  public boolean mightContain(String key) {
    return mightContain(key.getBytes(UTF_8));
  }

  /** False if the number is certainly not a member. It is the same key as its decimal string. */
  public boolean mightContain(long key) {
    return mightContain(Long.toString(key));
  }

  /** False if the key, given as UTF-8 or raw bytes, is certainly not a member. */
  public boolean mightContain(byte[] key) {
    return holds(KeyForms.bytes(terms.keyForm(), key));
  }

  /** False if the key, given as the text of each of its columns, is certainly not a member. */
  public boolean mightContain(List<String> columns) {
    return holds(KeyForms.bytes(terms.keyForm(), columns));
  }

  /**
   * Adds a key. A counting filter counts each call. No key is refused, so watch {@link
   * FilterInfo#overfilled}.
   *
   * @return true if the key was certainly absent; threads that add it at once may each get true
   */
  public boolean add(String key) {
    return add(key.getBytes(UTF_8));
  }

  /** Adds a number, and returns true if it was certainly absent. See {@link #add(String)}. */
  public boolean add(long key) {
    return add(Long.toString(key));
  }

  /**
   * Adds a key of UTF-8 or raw bytes, and returns true if it was certainly absent. See {@link
   * #add(String)}.
   */
  public boolean add(byte[] key) {
    return insert(KeyForms.bytes(terms.keyForm(), key));
  }

  /**
   * Adds a key that is given as the text of each of its columns, and returns true if it was
   * certainly absent. See {@link #add(String)}.
   */
  public boolean add(List<String> columns) {
    return insert(KeyForms.bytes(terms.keyForm(), columns));
  }

  /**
   * Undoes one addition of a key. Removing a key that was never added can lose members, and the
   * filter cannot tell, so it records {@link FilterInfo#unverifiedRemovals}.
   *
   * @return false if the key is certainly absent, in which case nothing changes
   * @throws UsageException if this is not a counting filter
   */
  public boolean remove(String key) {
    return remove(key.getBytes(UTF_8));
  }

  /** Undoes one addition of a number. This can lose members: see {@link #remove(String)}. */
  public boolean remove(long key) {
    return remove(Long.toString(key));
  }

  /**
   * Undoes one addition of a key of UTF-8 or raw bytes. This can lose members: see {@link
   * #remove(String)}.
   */
  public boolean remove(byte[] key) {
    return delete(KeyForms.bytes(terms.keyForm(), key));
  }

  /**
   * Undoes one addition of a key that is given as the text of each of its columns. This can lose
   * members: see {@link #remove(String)}.
   */
  public boolean remove(List<String> columns) {
    return delete(KeyForms.bytes(terms.keyForm(), columns));
  }

  /** The filter's state. This reads every cell, so it is not for each request. */
  public FilterInfo info() {
    return currentTerms()
        .describe(
            FilterFill.ofShards(Arrays.stream(shards).map(FilterShard::fill).toList()),
            Arrays.stream(shards).mapToLong(shard -> shard.exceptions().count()).sum());
  }

  /**
   * Saves the filter as one file, or as a folder if it has several shards. A file or a filter's
   * folder at that path is replaced, once the new filter is complete.
   */
  public void save(Path path) throws IOException {
    long stamp = lock.writeLock();
    try {
      new FilterSaver(currentTerms(), List.of(shards)).save(path);
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  /** Writes the filter as the bytes of one file, and leaves the stream open. */
  public void writeTo(OutputStream out) throws IOException {
    long stamp = lock.writeLock();
    try {
      new FilterSaver(currentTerms(), List.of(shards)).writeTo(out);
    } finally {
      lock.unlockWrite(stamp);
    }
  }

  private boolean holds(byte[] key) {
    long hash = hasher.hashBytesToLong(key);
    FilterShard shard = shardOf(hash);
    return shard.cellsPass(hash)
        && key.length > 0
        && !shard.exceptions().contains(hash, key, 0, key.length);
  }

  private boolean insert(byte[] key) {
    long hash = hasher.hashBytesToLong(key);
    long stamp = lock.readLock();
    try {
      return key.length > 0 && shardOf(hash).add(hash);
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private boolean delete(byte[] key) {
    if (terms.shape().kind() != FilterKind.COUNTING) {
      throw new UsageException(
          "A %s filter cannot remove keys. Create it as FilterKind.COUNTING (--kind counting)."
              .formatted(terms.shape().kind()));
    }
    long hash = hasher.hashBytesToLong(key);
    long stamp = lock.readLock();
    try {
      if (!holds(key)) {
        return false;
      }
      removedAny = true;
      shardOf(hash).remove(hash);
      return true;
    } finally {
      lock.unlockRead(stamp);
    }
  }

  private FilterShard shardOf(long hash) {
    return shards[shards.length == 1 ? 0 : terms.shape().shardOf(hash)];
  }

  private FilterTerms currentTerms() {
    return removedAny ? terms.afterUnverifiedRemoval() : terms;
  }
}
