package io.overlap.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.Input;
import io.overlap.testing.Fuzz;
import io.overlap.testing.FuzzedInput;
import io.overlap.testing.RoaringOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damaged saved sets. The format has no checksum, so some damage gives another valid set, which
 * must then be read as the RoaringBitmap library reads it.
 */
class RoaringFuzzTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"a.roaring", "a.roaring64"})
  void theStoreAgreesWithTheLibraryOrRefuses(String name) throws IOException {
    Path file = folder.resolve(name);
    List<byte[]> samples = samples(file);
    var loadedCount = new AtomicInteger();
    Fuzz.rounds(
        250,
        random -> {
          damage(file, samples, random);
          Optional<IntegerSet> set = Fuzz.answerOrRefusal(file, () -> IntegerSet.load(file));
          long[] values = set.isPresent() ? RoaringOracle.read(file) : new long[] {3, 1 << 16};
          long probe = values.length == 0 ? 0 : values[random.nextInt(values.length)] ^ 1;
          // A lookup reads one container, so it may answer where loading refuses.
          Optional<Boolean> found = Fuzz.answerOrRefusal(file, () -> lookUp(file, probe));
          if (set.isPresent()) {
            loadedCount.incrementAndGet();
            assertThat(set.get().values().toArray()).isEqualTo(values);
            assertThat(set.get().count()).isEqualTo(values.length);
            assertThat(found).contains(Arrays.binarySearch(values, probe) >= 0);
          }
        });
    assertThat(loadedCount).as("sets that were not refused").hasPositiveValue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.roaring", "a.roaring64"})
  void aJobReadsAndRefusesWhatTheStoreDoes(String name) throws IOException {
    Path file = folder.resolve(name);
    List<byte[]> samples = samples(file);
    Input input = Input.of(file.toString());
    assertThat(FuzzedInput.keysOfSoundFile(input, FuzzedInput.INTEGERS)).isNotEmpty();
    Fuzz.rounds(
        25,
        random -> {
          damage(file, samples, random);
          Optional<List<String>> expected =
              Fuzz.answerOrRefusal(file, () -> IntegerSet.load(file))
                  .map(set -> set.values().mapToObj(Long::toString).toList());
          assertThat(FuzzedInput.keys(input, FuzzedInput.INTEGERS, random)).isEqualTo(expected);
        });
  }

  private static boolean lookUp(Path file, long value) throws IOException {
    try (IntegerSetFile set = IntegerSetFile.open(file)) {
      return set.contains(value);
    }
  }

  private static void damage(Path file, List<byte[]> samples, Random random) throws IOException {
    Files.write(file, Fuzz.mutate(samples.get(random.nextInt(samples.size())), random));
  }

  /** Every kind of container and of header: with and without runs, with and without offsets. */
  private static List<byte[]> samples(Path file) throws IOException {
    long[] starts = {0, 1 << 16, 5 << 16, 0xFFFF0000L, 7L << 32, -1L << 32, Long.MIN_VALUE};
    int startCount = file.toString().endsWith("64") ? starts.length : 4;
    List<byte[]> samples = new ArrayList<>();
    samples.add(Files.readAllBytes(RoaringOracle.write(file)));
    for (String kinds : List.of("a", "r", "ar", "b", "aaaaaaa", "rarrara", "arbrrar")) {
      LongStream.Builder values = LongStream.builder();
      for (int i = 0; i < Math.min(kinds.length(), startCount); i++) {
        long start = starts[i];
        lows(kinds.charAt(i)).forEach(low -> values.add(start + low));
      }
      samples.add(Files.readAllBytes(RoaringOracle.write(file, values.build().toArray())));
    }
    return samples;
  }

  private static LongStream lows(char kind) {
    return switch (kind) {
      case 'a' -> LongStream.of(3, 900, 20_000, 65_535);
      case 'r' -> LongStream.concat(LongStream.range(0, 40), LongStream.range(65_500, 65_536));
      default -> LongStream.range(0, 4097).map(i -> 3 * i);
    };
  }
}
