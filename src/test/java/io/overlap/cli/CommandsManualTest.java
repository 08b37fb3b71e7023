package io.overlap.cli;

import static io.overlap.testing.Cli.ok;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommandsManualTest {
  private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z][\\w-]*");

  private final String manual;

  CommandsManualTest() throws IOException {
    manual = Files.readString(Path.of("docs/commands.md"));
  }

  @Test
  void namesTheSameFlagsAsTheHelp() {
    String help =
        Stream.of(
                "intersect",
                "subtract",
                "union",
                "occurs",
                "count",
                "dedupe",
                "diff",
                "unseen",
                "forget")
            .map(command -> ok(command, "--help").out())
            .collect(joining());
    assertThat(flags(manual))
        .contains("--overwrite")
        .containsExactlyInAnyOrderElementsOf(flags(help));
  }

  @Test
  void namesEveryFieldOfTheReport() {
    assertThat(
            Stream.of(
                    Report.class,
                    Report.InputFigures.class,
                    Report.ResultFigures.class,
                    Report.BucketFigures.class)
                .flatMap(type -> Arrays.stream(type.getRecordComponents())))
        .allSatisfy(
            field ->
                assertThat(manual)
                    .containsAnyOf("`" + field.getName() + "`", "`" + field.getName() + "[]`"));
  }

  @Test
  void opensWithATrueExample() {
    List<String> example =
        manual
            .lines()
            .dropWhile(line -> !line.startsWith("$ "))
            .takeWhile(line -> !line.startsWith("```"))
            .toList();
    List<String> arguments = List.of(example.get(0).replace("$ scripts/overlap ", "").split(" "));
    assertThat(ok(arguments).lines()).isEqualTo(example.subList(1, example.size()));
  }

  private static List<String> flags(String text) {
    return FLAG.matcher(text).results().map(MatchResult::group).distinct().toList();
  }
}
