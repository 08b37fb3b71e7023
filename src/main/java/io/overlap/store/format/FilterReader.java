package io.overlap.store.format;

import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterShape;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.model.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.LongBuffer;
import java.util.function.LongUnaryOperator;

/** A filter on storage, read on demand. Safe for many threads. */
public final class FilterReader {
  private final FilterFiles files;
  private final FilterHeader header;
  private final boolean folder;

  /** For a filter that {@link #open} has accepted, perhaps in another process. */
  public FilterReader(FilterFiles files, FilterHeader header, boolean folder) {
    this.files = files;
    this.header = header;
    this.folder = folder;
  }

  /** Reads the header, and checks that every file has the length that it implies. */
  public static FilterReader open(FilterFiles files) throws IOException {
    boolean folder = files.isFolder();
    String headerPart = folder ? FilterFiles.HEADER : FilterFiles.WHOLE;
    if (files.length(headerPart) < 0) {
      throw folder
          ? FilterDamage.notAFilter(files.name())
          : new UsageException("The filter " + files.name() + " does not exist. Check the path.");
    }
    try (InputStream in = files.open(headerPart, 0)) {
      var filter = new FilterReader(files, FilterHeader.read(in, files.name()), folder);
      filter.checkLengths();
      return filter;
    }
  }

  public FilterHeader header() {
    return header;
  }

  public boolean isFolder() {
    return folder;
  }

  public FilterShard readShard(int index) throws IOException {
    try (InputStream in = openShard(index, 0)) {
      return new ShardReader(header, index, files.name()).read(in);
    }
  }

  /** Reads every page, holding one at a time, and refuses a filter in which any is damaged. */
  public void checkPages() throws IOException {
    for (int index = 0; index < header.shape().shards(); index++) {
      try (InputStream in = openShard(index, 0)) {
        new ShardReader(header, index, files.name()).check(in);
      }
    }
  }

  /** Tests the bytes of a key by reading, and checking, only the pages that it needs. */
  public boolean mightContain(byte[] key) throws IOException {
    FilterShape shape = header.shape();
    long hash = shape.hasher().hashBytesToLong(key);
    int index = shape.shardOf(hash);
    var words = new StoredWords(index);
    try {
      return key.length > 0
          && shape.mightContain(hash, words)
          && !FilterExceptions.contains(
              at -> words.applyAsLong(shape.shardWords() + at),
              header.shard(index).exceptions(),
              hash,
              key);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private void checkLengths() throws IOException {
    int shards = header.shape().shards();
    checkLength(folder ? FilterFiles.HEADER : FilterFiles.WHOLE, offsetInFile(folder ? 0 : shards));
    for (int index = 0; folder && index < shards; index++) {
      checkLength(FilterFiles.shardPart(index), shardBytes(index));
    }
  }

  private void checkLength(String part, long expected) throws IOException {
    long length = files.length(part);
    String subject = part.isEmpty() ? "it" : part;
    if (length < 0) {
      throw FilterDamage.of(files.name(), subject + " is missing");
    }
    if (length != expected) {
      String fault = length < expected ? "cut short" : "too long";
      throw FilterDamage.of(
          files.name(),
          "%s is %s, with %s bytes instead of %s".formatted(subject, fault, length, expected));
    }
  }

  private InputStream openShard(int index, long offset) throws IOException {
    return folder
        ? files.open(FilterFiles.shardPart(index), offset)
        : files.open(FilterFiles.WHOLE, offsetInFile(index) + offset);
  }

  private long offsetInFile(int shard) {
    long offset = header.length();
    for (int earlier = 0; earlier < shard; earlier++) {
      offset += shardBytes(earlier);
    }
    return offset;
  }

  private long shardBytes(int index) {
    return Pages.storedBytes(ShardReader.wordCount(header, index));
  }

  /** The words of one shard, keeping the page that was read last. */
  private final class StoredWords implements LongUnaryOperator {
    private final int index;
    private final ShardReader reader;
    private long page = -1;
    private LongBuffer words = LongBuffer.allocate(0);

    StoredWords(int index) {
      this.index = index;
      this.reader = new ShardReader(header, index, files.name());
    }

    @Override
    public long applyAsLong(long at) {
      if (at / Pages.WORDS != page) {
        page = at / Pages.WORDS;
        try (InputStream in = openShard(index, page * Pages.STORED_BYTES)) {
          words = reader.readPage(in, page);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return words.get((int) (at % Pages.WORDS));
    }
  }
}
