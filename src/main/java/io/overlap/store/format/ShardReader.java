package io.overlap.store.format;

import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.PagedWords;
import io.overlap.kernel.keys.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.LongBuffer;

/** Reads the pages of one stored shard, checking each. */
public final class ShardReader {
  private final FilterHeader header;
  private final int index;
  private final String name;
  private final long wordCount;
  private final byte[] bytes = new byte[Pages.STORED_BYTES];
  private LongBuffer unread = LongBuffer.allocate(0);
  private long nextPage;

  /** {@code name} is what messages call the filter. */
  public ShardReader(FilterHeader header, int index, String name) {
    this.header = header;
    this.index = index;
    this.name = name;
    wordCount = wordCount(header, index);
  }

  static long wordCount(FilterHeader header, int index) {
    return header.shape().shardWords()
        + (long) header.shard(index).exceptions() * FilterExceptions.ENTRY_WORDS;
  }

  /** Reads exactly the shard's bytes. */
  public FilterShard read(InputStream in) throws IOException {
    PagedWords words = PagedWords.read(header.shape().shardWords(), page -> fill(page, in));
    long[] exceptions = new long[(int) (wordCount - words.length())];
    fill(exceptions, in);
    FilterShard shard = FilterShard.of(header.shape(), index, words);
    shard.setExceptions(FilterExceptions.ofWords(exceptions));
    return shard;
  }

  void check(InputStream in) throws IOException {
    for (long page = 0; page < Pages.count(wordCount); page++) {
      readPage(in, page);
    }
  }

  /** Reads the page at the position of {@code in}. The words are valid until the next call. */
  LongBuffer readPage(InputStream in, long page) throws IOException {
    int length = Pages.contentBytes(wordCount, page);
    if (in.readNBytes(bytes, 0, length + Integer.BYTES) < length + Integer.BYTES) {
      throw FilterDamage.cutShort(name);
    }
    int fingerprint = header.shard(index).fingerprint();
    if (Words.getInt(bytes, length) != Pages.checksum(fingerprint, index, page, bytes, length)) {
      throw FilterDamage.of(name, "page " + page + " of shard " + index + " fails its checksum");
    }
    return PagedWords.view(bytes).limit(length / Long.BYTES);
  }

  private void fill(long[] target, InputStream in) throws IOException {
    for (int filled = 0; filled < target.length; ) {
      if (!unread.hasRemaining()) {
        unread = readPage(in, nextPage++);
      }
      int count = Math.min(unread.remaining(), target.length - filled);
      unread.get(target, filled, count);
      filled += count;
    }
  }
}
