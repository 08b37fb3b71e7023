package io.overlap.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.overlap.model.Compression;
import io.overlap.spark.storage.Codecs;
import io.overlap.testing.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs docs/recipes.md and the recipes of docs/unseen.md. A {@code cat} checks a file that a
 * command has named, and makes any other.
 */
class RecipesTest {
  private static final Pattern STEP =
      Pattern.compile("(?m)^\\$ ((?:.*\\\\\\n)*.*)\\n((?:(?!\\$ |```).*\\n)*)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|[^\\s\\\\]+");
  private static final Pattern PATH =
      Pattern.compile("[\\w-]+(/[\\w=-]*|\\.(txt|[ct]sv|jsonl\\.gz|bloom))");

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> recipes() throws IOException {
    List<String> sections = List.of(Files.readString(Path.of("docs/recipes.md")).split("\n## "));
    assertThat(sections).hasSizeGreaterThan(5);
    List<String> ofUnseen =
        Stream.of(Files.readString(Path.of("docs/unseen.md")).split("\n## "))
            .filter(section -> section.contains("```console"))
            .toList();
    assertThat(ofUnseen).hasSize(2);
    return Stream.concat(sections.stream().skip(1), ofUnseen.stream())
        .map(recipe -> dynamicTest(recipe.lines().findFirst().orElseThrow(), () -> run(recipe)));
  }

  private void run(String recipe) throws IOException {
    assertThat(recipe).contains("$ overlap ");
    List<String> named = new ArrayList<>();
    for (var step : STEP.matcher(recipe).results().toList()) {
      List<String> words = words(step.group(1));
      if (words.get(0).equals("overlap")) {
        assertThat(Cli.ok(words.subList(1, words.size())).out()).isEqualTo(step.group(2));
        named.addAll(words);
      } else if (named.contains(words.get(1))) {
        check(Path.of(words.get(1)), step.group(2));
      } else {
        make(Path.of(words.get(1)), step.group(2));
      }
    }
  }

  private List<String> words(String command) {
    return WORD.matcher(command)
        .results()
        .map(word -> word.group(word.group(1) != null ? 1 : word.group(2) != null ? 2 : 0))
        .map(word -> PATH.matcher(word).matches() ? folder + "/" + word : word)
        .toList();
  }

  private static void make(Path file, String content) throws IOException {
    Compression compression = Compression.of(file.toString());
    try (OutputStream out = Codecs.compress(compression, Files.newOutputStream(file))) {
      out.write(content.getBytes(UTF_8));
    }
  }

  private static void check(Path file, String content) throws IOException {
    try (InputStream stored = Files.newInputStream(file)) {
      InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(stored) : stored;
      assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo(content);
    }
  }
}
