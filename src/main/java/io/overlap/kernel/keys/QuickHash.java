package io.overlap.kernel.keys;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

/**
 * Hashes a key of 8 to 48 bytes with no branch on its length, whose mispredictions are most of what
 * other hashes cost on keys of mixed lengths. Six words, which overlap in a shorter key, cover it.
 * A longer key is a chain of such pieces, and a shorter one goes to rapidhash.
 */
final class QuickHash implements KeyHash {
  private static final long serialVersionUID = 1L;
  private static final int WORDS = 6;
  private static final int PIECE_BYTES = WORDS * Long.BYTES;
  private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;

  @Override
  public void hash(KeyBatch keys, long seed, long[] hashes) {
    Hasher64 library = Hashing.rapidhashV3(seed);
    long[] salts = new long[WORDS + 1];
    for (int i = 0; i < salts.length; i++) {
      salts[i] = library.hashIntToLong(i);
    }
    byte[] bytes = keys.bytes();
    for (int i = 0; i < keys.size(); i++) {
      int length = keys.length(i);
      if (length > PIECE_BYTES) {
        hashes[i] = ofPieces(bytes, keys.offset(i), length, salts);
      } else if (length >= Long.BYTES) {
        hashes[i] = ofWords(bytes, keys.offset(i), length, salts);
      } else {
        hashes[i] = library.hashBytesToLong(bytes, keys.offset(i), length);
      }
    }
  }

  static void ofDigests(KeyBatch keys, long seed, long[] hashes) {
    byte[] bytes = keys.bytes();
    for (int i = 0; i < keys.size(); i++) {
      int at = keys.offset(i);
      hashes[i] =
          fold(
              Words.getLong(bytes, at) + seed * GOLDEN_GAMMA,
              Words.getLong(bytes, at + Long.BYTES));
    }
  }

  private static long ofWords(byte[] bytes, int start, int length, long[] salts) {
    int last = start + length - Long.BYTES;
    long sum =
        fold(word(bytes, start, last) ^ salts[0], word(bytes, start + 8, last) ^ salts[1])
            + fold(
                word(bytes, start + 16, last) ^ salts[2], word(bytes, start + 24, last) ^ salts[3])
            + fold(word(bytes, start + 32, last) ^ salts[4], Words.getLong(bytes, last) ^ salts[5]);
    return fold(sum + length * salts[6], GOLDEN_GAMMA);
  }

  /** The last piece ends with the key, so it may overlap the one before it. */
  private static long ofPieces(byte[] bytes, int start, int length, long[] salts) {
    int last = start + length - PIECE_BYTES;
    long chain = length * salts[6];
    for (int at = start; at < last; at += PIECE_BYTES) {
      chain = fold(chain + sumOfPiece(bytes, at, salts), GOLDEN_GAMMA);
    }
    return fold(chain + sumOfPiece(bytes, last, salts), GOLDEN_GAMMA);
  }

  private static long sumOfPiece(byte[] bytes, int at, long[] salts) {
    return fold(Words.getLong(bytes, at) ^ salts[0], Words.getLong(bytes, at + 8) ^ salts[1])
        + fold(Words.getLong(bytes, at + 16) ^ salts[2], Words.getLong(bytes, at + 24) ^ salts[3])
        + fold(Words.getLong(bytes, at + 32) ^ salts[4], Words.getLong(bytes, at + 40) ^ salts[5]);
  }

  private static long word(byte[] bytes, int offset, int last) {
    return Words.getLong(bytes, Math.min(offset, last));
  }

  /** Both halves of the 128-bit product, as in wyhash. */
  private static long fold(long left, long right) {
    return (left * right) ^ Math.multiplyHigh(left, right);
  }
}
