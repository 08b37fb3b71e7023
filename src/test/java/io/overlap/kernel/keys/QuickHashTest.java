package io.overlap.kernel.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuickHashTest {
  private static final String LONG_PATH =
      "/a/path/that/all/of/the/keys/have/in/common/and/that/fills/more/than/one/piece/";

  private final KeyBatch keys = new KeyBatch();

  private long hash(byte[] bytes, int offset, int length, long seed) {
    keys.borrow(bytes);
    keys.addSlice(offset, length);
    long[] hashes = new long[1];
    KeyHash.FAST.hash(keys, seed, hashes);
    return hashes[0];
  }

  @Test
  void dependsOnEveryBitTheLengthAndTheSeedButNotOnNeighbours() {
    Set<Long> seen = new HashSet<>();
    for (int length = 1; length <= 150; length++) {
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
  @ValueSource(
      strings = {
        "1000%d",
        "%d and some words after it",
        "https://example.com/item?id=%d",
        "%d" + LONG_PATH,
        LONG_PATH + "%d",
        LONG_PATH + "%d" + LONG_PATH
      })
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

  @Test
  void dependsOnTheOrderOfALongKeysWords() {
    byte[] key = new byte[4 * 48];
    new Random(1).nextBytes(key);
    Set<Long> seen = new HashSet<>(Set.of(hash(key, 0, key.length, 0)));
    for (int size : new int[] {8, 16, 48}) {
      for (int one = 0; one < key.length; one += size) {
        for (int other = 0; other < one; other += size) {
          byte[] swapped = key.clone();
          System.arraycopy(key, one, swapped, other, size);
          System.arraycopy(key, other, swapped, one, size);
          assertThat(seen.add(hash(swapped, 0, key.length, 0)))
              .as("%d bytes at %d and %d", size, one, other)
              .isTrue();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 9, 16, 23, 31, 40, 48, 49, 96, 110})
  void flippingAnyBitOfAKeyFlipsEachBitOfItsHashHalfOfTheTime(int length) {
    int trials = 400;
    // A correct hash fails one of all the 220,000 counts with a chance of under 1 in 400.
    int fewest = new BinomialDistribution(trials, 0.5).inverseCumulativeProbability(5e-9);
    var random = new Random(length);
    byte[] key = new byte[length];
    for (int bit = 0; bit < length * 8; bit++) {
      int[] flips = new int[Long.SIZE];
      for (int trial = 0; trial < trials; trial++) {
        random.nextBytes(key);
        long before = hash(key, 0, length, 0);
        key[bit / 8] ^= (byte) (1 << (bit % 8));
        long changed = before ^ hash(key, 0, length, 0);
        for (int out = 0; out < Long.SIZE; out++) {
          flips[out] += (int) (changed >>> out) & 1;
        }
      }
      assertThat(Arrays.stream(flips).allMatch(n -> n >= fewest && n <= trials - fewest))
          .as("bit %d: %s", bit, Arrays.toString(flips))
          .isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000%d", "https://example.com/item?id=%d", LONG_PATH + "%d"})
  void theNextSeedSplitsABucketEvenly(String pattern) {
    long[][] counts = new long[32][32];
    for (int i = 10_000; i < 60_000; i++) {
      byte[] key = pattern.replace("%d", Integer.toString(i)).getBytes(US_ASCII);
      int bucket = KeyHash.bucketOf(hash(key, 0, key.length, 1), 32);
      counts[bucket][KeyHash.bucketOf(hash(key, 0, key.length, 2), 32)]++;
    }
    assertThat(new ChiSquareTest().chiSquareTest(counts)).isGreaterThan(1e-5);
  }
}
