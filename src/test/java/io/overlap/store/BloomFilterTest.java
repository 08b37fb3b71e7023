package io.overlap.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.overlap.model.FilterInfo;
import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.distribution.BinomialDistribution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BloomFilterTest {
  private static FilterOptions options(FilterKind kind, long keys) {
    return FilterOptions.defaults().withKind(kind).withExpectedKeys(keys);
  }

  static byte[] bytesOf(BloomFilter filter) throws IOException {
    var out = new ByteArrayOutputStream();
    filter.writeTo(out);
    return out.toByteArray();
  }

  private static BloomFilter copyOf(BloomFilter filter) throws IOException {
    return BloomFilter.readFrom(new ByteArrayInputStream(bytesOf(filter)));
  }

  @Property(tries = 100, seed = "1")
  void hasNoFalseNegatives(
      @ForAll FilterKind kind,
      @ForAll boolean sharded,
      @ForAll long seed,
      @ForAll @IntRange(max = 300) int expectedKeys)
      throws IOException {
    var random = new SplittableRandom(seed);
    BloomFilter filter =
        BloomFilter.create(options(kind, expectedKeys).withSeed(seed).withShards(sharded ? 64 : 1));
    List<Long> members = new ArrayList<>();
    for (int step = 0; step < 600; step++) {
      if (kind == FilterKind.COUNTING && !members.isEmpty() && random.nextInt(3) == 0) {
        assertThat(filter.remove(members.remove(random.nextInt(members.size())).longValue()))
            .isTrue();
      } else {
        long key = random.nextLong(400);
        members.add(key);
        filter.add(key);
      }
    }
    BloomFilter copy = copyOf(filter);
    assertThat(members).allMatch(key -> filter.mightContain(key) && copy.mightContain(key));
    assertThat(copy.info()).isEqualTo(filter.info());
  }

  /** The 16 tests share a significance level of 1 in 1,000, half in each tail. */
  @ParameterizedTest
  @CsvSource({
    "BLOCKED, 0.1, 1", "BLOCKED, 0.01, 1", "BLOCKED, 0.001, 64", "BLOCKED, 0.0001, 1",
    "CLASSIC, 0.1, 1", "CLASSIC, 0.01, 64", "CLASSIC, 0.0001, 1", "COUNTING, 0.01, 1"
  })
  void deliversItsRateOnNearIdenticalAndOnDissimilarKeys(FilterKind kind, double fpp, int shards) {
    int members = 100_000;
    int others = 100_000;
    double tail = 0.001 / 16 / 2;
    String url = "https://shop.example.com/catalogue/garden/furniture/chairs?session=none&item=";
    List<IntFunction<String>> styles =
        List.of(i -> url + i, i -> Long.toString(new SplittableRandom(i).nextLong(), 36));
    for (IntFunction<String> key : styles) {
      BloomFilter filter =
          BloomFilter.create(options(kind, members).withFpp(fpp).withShards(shards));
      IntStream.range(0, members).mapToObj(key).forEach(filter::add);
      long passed =
          IntStream.range(members, members + others)
              .mapToObj(key)
              .filter(filter::mightContain)
              .count();
      var promised = new BinomialDistribution(others, fpp);
      assertThat((int) passed)
          .isBetween(
              promised.inverseCumulativeProbability(tail),
              promised.inverseCumulativeProbability(1 - tail));
      assertThat(filter.info().estimatedKeys()).isCloseTo(members, withinPercentage(1));
      assertThat(filter.info().expectedFpp()).isCloseTo(fpp, withinPercentage(10));
    }
  }

  @Test
  void aSaturatedCounterKeepsItsMembers() {
    BloomFilter filter = BloomFilter.create(options(FilterKind.COUNTING, 1).withBits(1));
    IntStream.range(0, 16).forEach(i -> filter.add("x"));
    filter.add("y");
    IntStream.range(0, 16).forEach(i -> filter.remove("x"));
    assertThat(filter.mightContain("y")).isTrue();
    assertThat(filter.info().saturatedCounters()).isEqualTo(1);
    assertThat(filter.info().unverifiedRemovals()).isTrue();
  }

  @Test
  void removesOnlyFromACountingFilter() {
    BloomFilter counting = BloomFilter.create(options(FilterKind.COUNTING, 100));
    assertThat(counting.add("ann")).isTrue();
    assertThat(counting.remove("bob")).isFalse();
    assertThat(counting.remove("ann")).isTrue();
    assertThat(counting.mightContain("ann")).isFalse();
    assertThatThrownBy(() -> BloomFilter.create(100, 0.01).remove("ann"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("--kind counting");
  }

  @Test
  void putsKeysIntoItsRecordedForm() throws IOException {
    FilterOptions options = options(FilterKind.BLOCKED, 100);
    BloomFilter names =
        copyOf(BloomFilter.create(options, KeyForm.text(Normalization.TRIM, Normalization.LOWER)));
    assertThat(names.add(" Ann ")).isTrue();
    assertThat(names.add("ANN")).isFalse();
    assertThat(names.add("  ")).isFalse();
    assertThat(names.mightContain("")).isFalse();

    BloomFilter numbers = copyOf(BloomFilter.create(options, KeyForm.INTEGER));
    numbers.add(" +007");
    assertThat(numbers.mightContain(7)).isTrue();
    assertThatThrownBy(() -> numbers.add("7.5")).hasMessageContaining("\"7.5\" is not");

    BloomFilter pairs = copyOf(BloomFilter.create(options, new KeyForm(2, false, List.of())));
    pairs.add(List.of("ab", "c"));
    assertThat(pairs.mightContain(List.of("ab", "c"))).isTrue();
    assertThat(pairs.mightContain(List.of("a", "bc"))).isFalse();
    assertThatThrownBy(() -> pairs.add("abc")).hasMessageContaining("has 2 column");
  }

  @Test
  void saysWhenItIsOverfilled() {
    BloomFilter filter = BloomFilter.create(1000, 0.01);
    IntStream.range(0, 2000).forEach(filter::add);
    FilterInfo info = filter.info();
    assertThat(info.overfilled()).isTrue();
    assertThat(info.expectedFpp()).isGreaterThan(0.1);
  }

  @Test
  void refusesToOutgrowTheHeap() {
    assertThatThrownBy(() -> BloomFilter.create(40_000_000_000L, 0.01))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("-Xmx");
  }

  @Test
  void threadsThatAddAndSaveAtOnceLoseNothing() throws Exception {
    int keys = 40_000;
    ExecutorService threads = Executors.newFixedThreadPool(5);
    for (FilterKind kind : FilterKind.values()) {
      BloomFilter alone = BloomFilter.create(options(kind, keys));
      IntStream.range(0, keys).forEach(alone::add);
      BloomFilter shared = BloomFilter.create(options(kind, keys));
      List<Callable<Object>> work = new ArrayList<>();
      for (int thread = 0; thread < 4; thread++) {
        IntStream own = IntStream.iterate(thread, key -> key < keys, key -> key + 4);
        work.add(Executors.callable(() -> own.forEach(shared::add)));
      }
      work.add(() -> copyOf(shared));
      for (Future<Object> done : threads.invokeAll(work)) {
        done.get();
      }
      assertThat(bytesOf(shared)).isEqualTo(bytesOf(alone));
    }
    threads.shutdown();
  }
}
