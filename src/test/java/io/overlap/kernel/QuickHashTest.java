package io.overlap.kernel;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuickHashTest {
  private static long hash(byte[] bytes, int offset, int length, long seed) {
    var keys = new KeyBatch();
    keys.borrow(bytes);
    keys.addSlice(offset, length);
    long[] hashes = new long[1];
    QuickHash.INSTANCE.hash(keys, seed, hashes);
    return hashes[0];
  }

  @Test
  void dependsOnEveryBitTheLengthAndTheSeedButNotOnNeighbours() {
    Set<Long> seen = new HashSet<>();
    for (int length = 1; length <= 60; length++) {
      byte[] key = new byte[length];
      byte[] surrounded = new byte[length + 16];
      Arrays.fill(surrounded, (byte) 'x');
      System.arraycopy(key, 0, surrounded, 3, length);
      assertThat(hash(surrounded, 3, length, 0)).isEqualTo(hash(key, 0, length, 0));
      assertThat(seen.add(hash(key, 0, length, 0)) && seen.add(hash(key, 0, length, 1))).isTrue();
      for (int bit = 0; bit < length * 8; bit++) {
        key[bit / 8] = (byte) (1 << (bit % 8));
        assertThat(seen.add(hash(key, 0, length, 0))).as("bit %d of %d", bit, length).isTrue();
        key[bit / 8] = 0;
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000%d", "%d and some words after it", "https://example.com/item?id=%d"})
  void spreadsCountersEvenlyInEveryPartOfTheHash(String pattern) {
    long[][] counts = new long[8][256];
    for (int i = 10_000; i < 60_000; i++) {
      byte[] key = pattern.replace("%d", Integer.toString(i)).getBytes(US_ASCII);
      long hash = hash(key, 0, key.length, 0);
      for (int part = 0; part < 8; part++) {
        counts[part][(int) (hash >>> (8 * part)) & 255]++;
      }
    }
    double[] even = new double[256];
    Arrays.fill(even, 1);
    for (long[] part : counts) {
      assertThat(new ChiSquareTest().chiSquareTest(even, part)).isGreaterThan(1e-5);
    }
  }
}
