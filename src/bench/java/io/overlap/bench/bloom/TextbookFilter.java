package io.overlap.bench.bloom;

import java.util.BitSet;

/** The filter of many tutorials: one bit from each of four 32-bit string hashes. */
final class TextbookFilter {
  static final int HASHES = 4;

  private final BitSet bits;
  private final int size;

  TextbookFilter(int size) {
    this.bits = new BitSet(size);
    this.size = size;
  }

  void add(byte[] key) {
    bits.set(bit(bkdr(key)));
    bits.set(bit(ap(key)));
    bits.set(bit(djb(key)));
    bits.set(bit(js(key)));
  }

  boolean mightContain(byte[] key) {
    return bits.get(bit(bkdr(key)))
        && bits.get(bit(ap(key)))
        && bits.get(bit(djb(key)))
        && bits.get(bit(js(key)));
  }

  private int bit(int hash) {
    return (hash & Integer.MAX_VALUE) % size;
  }

  private static int bkdr(byte[] key) {
    int hash = 0;
    for (byte character : key) {
      hash = hash * 131 + character;
    }
    return hash;
  }

  private static int ap(byte[] key) {
    int hash = 0;
    for (int i = 0; i < key.length; i++) {
      hash ^=
          i % 2 == 0
              ? (hash << 7) ^ key[i] ^ (hash >>> 3)
              : ~((hash << 11) ^ key[i] ^ (hash >>> 5));
    }
    return hash;
  }

  private static int djb(byte[] key) {
    int hash = 5381;
    for (byte character : key) {
      hash = hash * 33 + character;
    }
    return hash;
  }

  private static int js(byte[] key) {
    int hash = 1315423911;
    for (byte character : key) {
      hash ^= (hash << 5) + character + (hash >>> 2);
    }
    return hash;
  }
}
