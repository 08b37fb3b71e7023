package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.cli.commands.RootCommand;
import io.overlap.model.Report;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The manual names what the product has, and its links lead somewhere. */
class ManualTest {
  private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z][\\w-]*");
  private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)");
  private static final Set<String> OF_OTHER_PROGRAMS =
      Set.of(
          "--deploy-mode",
          "--files",
          "--load-spark-defaults",
          "--name",
          "--no-deps",
          "--properties-file");

  @Test
  void namesTheSameFlagsAsTheCommands() throws IOException {
    Set<String> named = new HashSet<>();
    for (Path page : pages()) {
      if (!page.endsWith("performance.md")) {
        FLAG.matcher(Files.readString(page))
            .results()
            .map(flag -> flag.group().replaceFirst("^--(left|right|input\\d)-", "--"))
            .forEach(named::add);
      }
    }
    named.removeAll(OF_OTHER_PROGRAMS);
    var root = new CommandLine(new RootCommand(OutputStream.nullOutputStream(), System.err));

    assertThat(named).hasSameElementsAs(flags(root).toList());
  }

  @Test
  void namesEveryFieldOfTheReport() throws IOException {
    String page = Files.readString(Path.of("docs/commands.md"));
    assertThat(
            Stream.of(
                    Report.class,
                    Report.InputFigures.class,
                    Report.ResultFigures.class,
                    Report.StageFigures.class,
                    Report.BucketFigures.class)
                .flatMap(type -> Arrays.stream(type.getRecordComponents())))
        .allSatisfy(
            field ->
                assertThat(page)
                    .containsAnyOf("`" + field.getName() + "`", "`" + field.getName() + "[]`"));
  }

  @Test
  void everyLinkLeadsToAFileAndAHeading() throws IOException {
    Stream<Path> others = Stream.of("CHANGELOG.md", "src/bench/README.md").map(Path::of);
    for (Path page : Stream.concat(pages().stream(), others).toList()) {
      for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("%s in %s", link.group(), page).exists();
        if (link.group(2) != null) {
          assertThat(anchors(target)).as("%s in %s", link.group(), page).contains(link.group(2));
        }
      }
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip())
        .map(heading -> heading.replace(' ', '-'))
        .toList();
  }

  private static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      return Stream.concat(docs, Stream.of(Path.of("README.md")))
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  /** The generator has a page of its own. */
  private static Stream<String> flags(CommandLine command) {
    return Stream.concat(
        command.getCommandSpec().options().stream()
            .filter(option -> !option.hidden())
            .flatMap(option -> Stream.of(option.names()))
            .filter(name -> name.startsWith("--")),
        command.getSubcommands().values().stream()
            .filter(below -> !below.getCommandName().equals("generate"))
            .flatMap(ManualTest::flags));
  }
}
