package io.overlap.store.format;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * A shard is stored as its cells' words and then its exceptions' words, cut into pages that are
 * each followed by a checksum. So one key can be looked up and verified by reading a few pages.
 */
final class Pages {
  static final int WORDS = 8192;
  static final int STORED_BYTES = WORDS * Long.BYTES + Integer.BYTES;

  private Pages() {}

  static long count(long words) {
    return (words + WORDS - 1) / WORDS;
  }

  static long storedBytes(long words) {
    return words * Long.BYTES + count(words) * Integer.BYTES;
  }

  /** The bytes of the words of one page; only the last page may be short. */
  static int contentBytes(long words, long page) {
    return (int) Math.min(WORDS, words - page * WORDS) * Long.BYTES;
  }

  /** Covers the page's position too, so that a page from another shard or filter fails. */
  static int checksum(int fingerprint, int shard, long page, byte[] content, int length) {
    var crc = new CRC32C();
    ByteBuffer place = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN);
    crc.update(place.putInt(fingerprint).putInt(shard).putLong(page).flip());
    crc.update(content, 0, length);
    return (int) crc.getValue();
  }
}
