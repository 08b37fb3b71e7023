package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the console blocks of the manual, a page at a time. A {@code cat} checks a file that a
 * command has written, and makes any other.
 */
class ShellExamplesTest {
  private static final Pattern STEP =
      Pattern.compile("(?m)^\\$ ((?:.*\\\\\\n)*.*)\\n((?:(?!\\$ |```).*\\n)*)");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|[^\\s\\\\]+");
  private static final Pattern PATH =
      Pattern.compile("[\\w-]+(/[\\w=-]*|\\.(txt|[ct]sv|bloom|roaring))");

  @TempDir Path folder;

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>();
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      for (Path page : Stream.concat(docs, Stream.of(Path.of("README.md"))).toList()) {
        if (page.toString().endsWith(".md") && Files.readString(page).contains("```console")) {
          pages.add(page);
        }
      }
    }
    assertThat(pages).contains(Path.of("docs/guide.md"), Path.of("README.md"));
    return pages;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void theCommandsPrintWhatThePageShows(Path page) throws IOException {
    var steps = STEP.matcher(Files.readString(page)).results().toList();
    assertThat(steps).isNotEmpty();
    for (var step : steps) {
      List<String> words = words(step.group(1));
      if (!words.get(0).equals("cat")) {
        assertThat(words.get(0)).endsWith("overlap");
        assertThat(Cli.ok(words.subList(1, words.size())).out()).isEqualTo(step.group(2));
      } else if (Files.exists(Path.of(words.get(1)))) {
        assertThat(Files.readString(Path.of(words.get(1)))).isEqualTo(step.group(2));
      } else {
        Files.writeString(Path.of(words.get(1)), step.group(2));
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
}
