package io.overlap.store;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.FilterInfo;
import io.overlap.testing.Cli;
import io.overlap.testing.Fuzz;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damaged filters, and filters whose header is wrong under a right checksum. */
class FilterFuzzTest {
  private static final Path GOLDEN = Path.of("src/test/resources/filters");
  private static final List<String> MEMBERS = List.of("ann", "bob", "café", "dee", "東京");
  private static final int LENGTH_OFFSET = 12;

  private final List<byte[]> samples = new ArrayList<>();

  @TempDir Path folder;

  @BeforeEach
  void loadSamples() throws IOException {
    for (String name : List.of("blocked-1", "classic-1", "counting-1", "blocked-2", "classic-2")) {
      samples.add(BloomFilterTest.bytesOf(BloomFilter.load(GOLDEN.resolve(name + ".bloom"))));
    }
  }

  @Test
  void anyDamageToAFileOrAStreamIsRefused() {
    Path file = folder.resolve("f.bloom");
    Fuzz.rounds(
        200,
        random -> {
          byte[] whole = sample(random);
          byte[] bytes = Fuzz.mutate(whole, random);
          Files.write(file, bytes);
          assertThat(Fuzz.answerOrRefusal(file, () -> BloomFilter.load(file)).isPresent())
              .isEqualTo(Arrays.equals(bytes, whole));
          assertThat(Fuzz.answerOrRefusal(file, () -> lookUp(file, "ann")).orElse(true)).isTrue();
          // What follows a filter in a stream is the caller's.
          var stream = new ByteArrayInputStream(bytes);
          assertThat(Fuzz.answerOrRefusal("stream", () -> BloomFilter.readFrom(stream)).isPresent())
              .isEqualTo(List.of(-1, whole.length).contains(Arrays.mismatch(bytes, whole)));
        });
  }

  @Test
  void aJobFindsEveryMemberOrRefusesTheFolder() {
    Path keys = Cli.file(folder, "keys.txt", String.join("\n", MEMBERS));
    Path filter = folder.resolve("f.bloom");
    List<String> parts = List.of("_filter", "part-00000.pages", "part-00001.pages");
    Fuzz.rounds(
        5,
        random -> {
          String damaged = parts.get(random.nextInt(parts.size()));
          for (String part : parts) {
            byte[] bytes = Files.readAllBytes(GOLDEN.resolve("classic-2.bloom").resolve(part));
            Cli.file(filter, part, part.equals(damaged) ? Fuzz.mutate(bytes, random) : bytes);
          }
          Cli ran = Cli.run("bloom", "query", filter, keys);
          if (ran.exitCode() == 0) {
            assertThat(ran.lines()).containsExactlyInAnyOrderElementsOf(MEMBERS);
          } else {
            assertThat(ran.exitCode()).as(ran.err()).isEqualTo(2);
            assertThat(ran.err()).contains(filter.toString());
          }
        });
  }

  @Test
  void aResealedHeaderIsRefusedOrDescribesAPossibleFilter() {
    Path file = folder.resolve("f.bloom");
    var loadedCount = new AtomicInteger();
    Fuzz.rounds(
        500,
        random -> {
          byte[] whole = sample(random);
          byte[] bytes = reseal(Fuzz.mutate(whole, random));
          Files.write(file, bytes);
          Optional<FilterInfo> info =
              Fuzz.answerOrRefusal(file, () -> BloomFilterFile.open(file).info());
          info.ifPresent(FilterFuzzTest::assertPossible);
          Optional<BloomFilter> loaded = Fuzz.answerOrRefusal(file, () -> BloomFilter.load(file));
          if (loaded.isPresent() && loaded.get().info().keyType().equals("text")) {
            loadedCount.addAndGet(Arrays.equals(bytes, whole) ? 0 : 1);
            for (String key : MEMBERS) {
              assertThat(lookUp(file, key)).isEqualTo(loaded.get().mightContain(key));
            }
          }
        });
    assertThat(loadedCount).as("changed filters that were not refused").hasPositiveValue();
  }

  @ParameterizedTest
  @CsvSource({"40, promised rate", "66, used cells", "74, saturated cells", "82, rate"})
  void anImpossibleFigureIsRefusedByName(int offset, String field) {
    byte[] bytes = samples.get(0);
    Arrays.fill(bytes, offset, offset + Long.BYTES, (byte) -1);
    assertThat(Cli.fails(2, "bloom", "info", Cli.file(folder, "f.bloom", reseal(bytes))))
        .contains("f.bloom is damaged: its header is not valid (" + field);
  }

  private byte[] sample(Random random) {
    return samples.get(random.nextInt(samples.size()));
  }

  private static boolean lookUp(Path file, String key) throws IOException {
    return BloomFilterFile.open(file).mightContain(key);
  }

  private static void assertPossible(FilterInfo info) {
    assertThat(List.of(info.fill(), info.expectedFpp(), info.promisedFpp()))
        .allMatch(share -> share >= 0 && share <= 1);
    assertThat(info.estimatedKeys()).isNotNegative();
    assertThat(info.saturatedCounters()).isBetween(0L, info.bits());
  }

  /** Gives the header the right checksum, if its stated length leaves a place for one. */
  private static byte[] reseal(byte[] bytes) {
    ByteBuffer fields = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
    int length = bytes.length < LENGTH_OFFSET + Integer.BYTES ? 0 : fields.getInt(LENGTH_OFFSET);
    if (length >= Integer.BYTES && length <= bytes.length) {
      var checksum = new CRC32C();
      checksum.update(bytes, 0, length - Integer.BYTES);
      fields.putInt(length - Integer.BYTES, (int) checksum.getValue());
    }
    return bytes;
  }
}
