package io.overlap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The promises that docs/compatibility.md makes for the Java API. */
class SupportedApiTest {
  private static final Path MAIN = Path.of("src/main/java/io/overlap");
  private static final Path GENERATOR = Path.of("data-gen/src/main/java");
  private static final Set<Path> SUPPORTED =
      Set.of(MAIN.resolve("api"), MAIN.resolve("model"), MAIN.resolve("store"));
  private static final Path GOLDEN = Path.of("src/test/resources/promises/api.txt");

  private static Surface api;

  @BeforeAll
  static void readTheSupportedPackages() throws IOException {
    api =
        Surface.of(
            sources().stream().filter(file -> SUPPORTED.contains(file.getParent())).toList());
  }

  @Test
  void everyMemberHasJavadocAndExposesNothingInternal() {
    assertThat(api.faults).isEmpty();
  }

  @Test
  void theSignaturesAreThoseThatWerePromised() throws IOException {
    assertThat(api.signatures)
        .as("The API. Put an addition in %s; a released line may not change.", GOLDEN)
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(GOLDEN));
  }

  @Test
  void everyPackageSaysWhetherItIsSupported() throws IOException {
    assertThat(sources().stream().map(Path::getParent).distinct())
        .hasSizeGreaterThan(SUPPORTED.size())
        .allSatisfy(
            folder ->
                assertThat(folder.resolve("package-info.java"))
                    .content(UTF_8)
                    .containsPattern(
                        "^/\\*\\*[\\s*]*"
                            + (SUPPORTED.contains(folder) ? "Supported API:" : "Internal\\.")));
  }

  @Test
  void eachKindOfFaultIsFound(@TempDir Path folder) throws IOException {
    String source =
        """
        package io.overlap.api;

        /** A type. */
        public final class Faulty {
          public int bare;
          int unseen;

          /** A leak inside a type argument. */
          public java.util.List<io.overlap.kernel.keys.KeyBatch> batches() { return null; }

          /** A leak in a bound. */
          public <T extends io.overlap.kernel.keys.KeyHash> void use(T hash) {}

          /** Internal: and so free to use anything. */
          public void marked(io.overlap.kernel.keys.KeyBatch keys) {}

          /** A record of a relocated library's type. */
          public record Held(org.roaringbitmap.RoaringBitmap values) {}
        }
        """;
    Surface faulty = Surface.of(List.of(Files.writeString(folder.resolve("Faulty.java"), source)));
    assertThat(faulty.faults)
        .map(fault -> fault.replace("io.overlap.api.Faulty", ""))
        .containsExactlyInAnyOrder(
            "#<init> has no Javadoc",
            "#bare has no Javadoc",
            "#batches exposes io.overlap.kernel.keys.KeyBatch",
            "#use exposes io.overlap.kernel.keys.KeyHash",
            ".Held#values() exposes org.roaringbitmap.RoaringBitmap",
            ".Held#values has no @param");
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> main = Files.walk(MAIN);
        Stream<Path> generator = Files.walk(GENERATOR)) {
      return Stream.concat(main, generator)
          .filter(file -> file.toString().endsWith(".java"))
          .toList();
    }
  }
}
