package io.overlap.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.model.FilterKind;
import io.overlap.model.FilterOptions;
import io.overlap.model.KeyForm;
import io.overlap.model.Normalization;
import io.overlap.model.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterFormatTest {
  private static final Path GOLDEN = Path.of("src/test/resources/filters");
  private static final List<String> KEYS = List.of("ann", "bob", "café", "dee", "東京");

  @TempDir Path folder;

  private static BloomFilter small(FilterKind kind, int shards) {
    var options = FilterOptions.defaults().withKind(kind).withExpectedKeys(20);
    BloomFilter filter =
        BloomFilter.create(
            options.withSeed(42).withShards(shards),
            KeyForm.text(Normalization.TRIM, Normalization.LOWER));
    KEYS.forEach(filter::add);
    return filter;
  }

  private static BloomFilter ofManyPages(FilterKind kind, int shards, int keys) {
    var options = FilterOptions.defaults().withKind(kind).withExpectedKeys(200_000);
    BloomFilter filter = BloomFilter.create(options.withShards(shards));
    IntStream.range(0, keys).forEach(filter::add);
    return filter;
  }

  @ParameterizedTest
  @CsvSource({"BLOCKED, 1", "CLASSIC, 1", "COUNTING, 1", "BLOCKED, 2", "CLASSIC, 2"})
  void writesAndReadsTheGoldenFiles(FilterKind kind, int shards) throws IOException {
    Path golden = GOLDEN.resolve(kind + "-" + shards + ".bloom");
    Path saved = folder.resolve("saved");
    small(kind, shards).save(saved);
    List<String> parts =
        shards == 1 ? List.of("") : List.of("_filter", "part-00000.pages", "part-00001.pages");
    for (String part : parts) {
      assertThat(saved.resolve(part)).hasSameBinaryContentAs(golden.resolve(part));
    }
    BloomFilter loaded = BloomFilter.load(golden);
    assertThat(KEYS).allMatch(loaded::mightContain);
    assertThat(BloomFilterFile.open(golden).mightContain(" CAFÉ")).isTrue();
    assertThat(BloomFilterFile.open(golden).mightContain("eve")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"BLOCKED, 1", "CLASSIC, 3", "COUNTING, 2"})
  void aFileAnswersAsTheLoadedFilterDoes(FilterKind kind, int shards) throws IOException {
    BloomFilter filter = ofManyPages(kind, shards, 200_000);
    filter.save(folder.resolve("saved"));
    Files.write(folder.resolve("streamed"), BloomFilterTest.bytesOf(filter));
    for (String name : List.of("saved", "streamed")) {
      BloomFilterFile file = BloomFilterFile.open(folder.resolve(name));
      assertThat(file.info()).isEqualTo(filter.info());
      for (int key = 199_900; key < 200_300; key++) {
        assertThat(file.mightContain(Integer.toString(key))).isEqualTo(filter.mightContain(key));
      }
    }
  }

  @Test
  void everyCutAndEveryChangedByteIsRefused() throws IOException {
    byte[] whole = BloomFilterTest.bytesOf(small(FilterKind.CLASSIC, 2));
    Path file = folder.resolve("f.bloom");
    for (int at = 0; at < whole.length; at++) {
      byte[] cut = Arrays.copyOf(whole, at);
      Files.write(file, cut);
      assertThatThrownBy(() -> BloomFilterFile.open(file))
          .isInstanceOf(UsageException.class)
          .hasMessageContainingAll(file.toString(), "cut short");
      assertThatThrownBy(() -> BloomFilter.readFrom(new ByteArrayInputStream(cut)))
          .hasMessageContaining("cut short");
      byte[] changed = whole.clone();
      changed[at] ^= 0x40;
      Files.write(file, changed);
      assertThatThrownBy(() -> BloomFilter.load(file))
          .isInstanceOf(UsageException.class)
          .hasMessageContaining(file.toString());
    }
  }

  @Test
  void aLaterVersionIsRefusedByName() throws IOException {
    byte[] bytes = BloomFilterTest.bytesOf(small(FilterKind.BLOCKED, 1));
    bytes[8] = 2;
    assertThatThrownBy(() -> BloomFilter.readFrom(new ByteArrayInputStream(bytes)))
        .hasMessageContaining("format version 2");
  }

  @Test
  void aShardOfAnotherFilterOrAMissingOneIsRefused() throws IOException {
    Path own = folder.resolve("own");
    ofManyPages(FilterKind.BLOCKED, 2, 10).save(own);
    ofManyPages(FilterKind.BLOCKED, 2, 50).save(folder.resolve("other"));
    Path shard = own.resolve("part-00001.pages");
    Files.copy(
        folder.resolve("other/part-00001.pages"), shard, StandardCopyOption.REPLACE_EXISTING);
    assertThatThrownBy(() -> BloomFilter.load(own))
        .hasMessageContaining("page 0 of shard 1 fails its checksum");
    Files.delete(shard);
    assertThatThrownBy(() -> BloomFilter.load(own))
        .hasMessageContaining("part-00001.pages is missing");
  }

  @Test
  void savingReplacesAFilterButNoOtherFolder() throws IOException {
    Path target = folder.resolve("f");
    for (int shards : new int[] {1, 1, 3, 2, 1}) {
      small(FilterKind.CLASSIC, shards).save(target);
      assertThat(BloomFilter.load(target).info().shards()).isEqualTo(shards);
    }
    assertThatThrownBy(() -> small(FilterKind.CLASSIC, 1).save(folder))
        .hasMessageContaining("holds more than a filter");
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).containsExactly(target);
    }
  }

  @Test
  void worksWithNothingButItsHashLibraryOnTheClassPath() throws Exception {
    URL[] classPath =
        Stream.of(BloomFilter.class, com.dynatrace.hash4j.hashing.Hashing.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(BloomFilter.class.getName());
      Object filter =
          type.getMethod("load", Path.class).invoke(null, GOLDEN.resolve("counting-1.bloom"));
      type.getMethod("add", String.class).invoke(filter, "Eve");
      type.getMethod("remove", String.class).invoke(filter, "Ann");
      type.getMethod("save", Path.class).invoke(filter, folder.resolve("f"));
    }
    BloomFilter saved = BloomFilter.load(folder.resolve("f"));
    assertThat(saved.mightContain("eve")).isTrue();
    assertThat(saved.mightContain("ann")).isFalse();
  }
}
