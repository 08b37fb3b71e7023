package io.overlap.store.format;

import io.overlap.kernel.filter.FilterExceptions;
import io.overlap.kernel.filter.FilterShard;
import io.overlap.kernel.filter.PagedWords;
import io.overlap.kernel.keys.Words;
import io.overlap.model.UsageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.LongBuffer;
import java.util.zip.CRC32C;

/** Writes one shard, which must not change between this object's creation and the writing. */
public final class ShardWriter {
  private final FilterShard shard;
  private final long[] exceptions;
  private final long wordCount;
  private final ShardSummary summary;

  public ShardWriter(FilterShard shard) {
    this.shard = shard;
    exceptions = shard.exceptions().toWords();
    wordCount = shard.words().length() + exceptions.length;
    int exceptionCount = exceptions.length / FilterExceptions.ENTRY_WORDS;
    requireStorable(exceptionCount);
    summary = new ShardSummary(shard.fill(), exceptionCount, fingerprint());
  }

  /** Refuses more exceptions than one shard can have. */
  public static void requireStorable(int exceptions) {
    if (exceptions > FilterExceptions.MAX_ENTRIES) {
      throw new UsageException(
          "A shard of the filter would have more than "
              + FilterExceptions.MAX_ENTRIES
              + " exceptions. Build it with a lower --fpp or more --shards.");
    }
  }

  public ShardSummary summary() {
    return summary;
  }

  public void writeTo(OutputStream out) throws IOException {
    byte[] bytes = new byte[Pages.STORED_BYTES];
    for (long page = 0; page < Pages.count(wordCount); page++) {
      int length = fill(bytes, page);
      Words.putInt(
          bytes, length, Pages.checksum(summary.fingerprint(), shard.index(), page, bytes, length));
      out.write(bytes, 0, length + Integer.BYTES);
    }
  }

  private int fingerprint() {
    var crc = new CRC32C();
    byte[] bytes = new byte[Pages.STORED_BYTES];
    for (long page = 0; page < Pages.count(wordCount); page++) {
      crc.update(bytes, 0, fill(bytes, page));
    }
    return (int) crc.getValue();
  }

  /** Puts a page's words into {@code bytes}, and gives their length in bytes. */
  private int fill(byte[] bytes, long page) {
    int length = Pages.contentBytes(wordCount, page);
    long start = page * Pages.WORDS;
    long cellWords = shard.words().length();
    LongBuffer words = PagedWords.view(bytes);
    words.limit((int) Math.max(0, Math.min(Pages.WORDS, cellWords - start)));
    shard.words().copyTo(start, words);
    words.limit(length / Long.BYTES);
    words.put(exceptions, (int) Math.max(0, start - cellWords), words.remaining());
    return length;
  }
}
