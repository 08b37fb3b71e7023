package io.overlap.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.cluster.SoakInput.Form;
import io.overlap.testing.Cli;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A command, formats, a method and a destination, drawn from a seed. Each run has new inputs. */
final class SoakJob {
  private final Random random;
  private final Application app;
  private final Path folder;
  private final SoakCommand command;
  private final SoakOutput output;
  private final Form left;
  private final Form right;
  private final List<String> method = new ArrayList<>();
  private final List<String> filterLayout = new ArrayList<>();
  private int runs;

  /** One run: the commands to give in order, and what they must end with. */
  record Attempt(List<List<String>> commands, SoakInput a, SoakInput b, List<String> answer) {}

  /** {@code isOffered} says which outputs and forms the application can take. */
  SoakJob(Random random, Application app, Path folder, Predicate<Enum<?>> isOffered) {
    this.random = random;
    this.app = app;
    this.folder = folder;
    command = any(SoakCommand.values(), all -> true);
    output = any(SoakOutput.values(), isOffered.and(one -> suits((SoakOutput) one)));
    // Which row dedupe keeps is not defined where the order is not.
    Predicate<Enum<?>> suits =
        isOffered.and(form -> form != Form.VIEW || command != SoakCommand.DEDUPE);
    left = any(Form.values(), suits.and(form -> form != Form.TEXT));
    boolean takesValues = command == SoakCommand.DEDUPE || command == SoakCommand.DIFF;
    right = any(Form.values(), suits.and(form -> form != Form.TEXT || !takesValues));
    drawMethod();
  }

  private boolean suits(SoakOutput one) {
    return command == SoakCommand.COMPARE
        ? one == SoakOutput.PARQUET_FOLDER || one == SoakOutput.ORC_FOLDER
        : one != SoakOutput.DATASET || command.isPlainSetOperation();
  }

  private void drawMethod() {
    method.add("--buckets=" + (3 + random.nextInt(8)));
    if (command.isPlainSetOperation()) {
      method.add("--prefilter=" + any(new String[] {"off", "on", "fingerprints"}, all -> true));
    }
    if (output == SoakOutput.DATASET) {
      return;
    }
    method.add("--split-size=24k");
    if (command == SoakCommand.DIFF && random.nextBoolean()) {
      method.add("--approx");
    }
    if (command == SoakCommand.APPROXIMATE || command == SoakCommand.SAVED_FILTER) {
      filterLayout.add("--shards=" + (1 + random.nextInt(3)));
    } else if (random.nextInt(4) == 0) {
      method.add("--bucket-memory=64k");
    }
    // Only a result that goes to a folder as it comes takes no scratch disk.
    boolean hasPasses =
        output.compareTo(SoakOutput.ORC_FOLDER) <= 0
            && command.compareTo(SoakCommand.INTERSECT_ALL) <= 0
            && left != Form.VIEW
            && right != Form.VIEW
            && random.nextBoolean();
    if (hasPasses) {
      method.add("--max-scratch=300k");
      return;
    }
    if (random.nextInt(3) == 0) {
      method.add("--sort");
    }
    if (random.nextInt(4) == 0 && command != SoakCommand.TOP && command != SoakCommand.DIFF) {
      method.add("--integers");
    }
  }

  boolean hasSqlShuffles() {
    return left == Form.VIEW || right == Form.VIEW || output == SoakOutput.DELTA_FOLDER;
  }

  Attempt prepare() throws Exception {
    runs++;
    String prefix = method.contains("--integers") ? "" : "a-key-of-some-length-";
    SoakInput a = SoakInput.draw(random, left, prefix, folder.resolve("a" + runs), app);
    SoakInput b = SoakInput.draw(random, right, prefix, folder.resolve("b" + runs), app);
    List<String> ofResult =
        words(output.options(folder), method, command.options, "--report=" + report());
    List<String> ofB =
        words(
            b.location(),
            "--format=" + right.format,
            right == Form.TEXT ? List.of() : "--key=k",
            method.stream().filter("--integers"::equals).toList());
    List<String> ofA = words(a.location(), "--format=" + left.format, "--key=k", ofResult);
    String saved = folder.resolve("saved" + runs).toString();
    List<List<String>> commands =
        switch (command) {
          case UNSEEN ->
              List.of(
                  words("unseen", ofB, "--history", saved, "--batch=b", "--count"),
                  words("unseen", ofA, "--history", saved, "--batch=a"));
          case SAVED_FILTER ->
              List.of(
                  words("bloom", "build", ofB, "-o", saved, "--fpp=1e-12", filterLayout),
                  words("bloom", "query", saved, ofA));
          default ->
              List.of(
                  words(
                      output == SoakOutput.DATASET ? "dataset" : List.of(),
                      command.name,
                      a.location(),
                      b.location(),
                      "--left-format=" + left.format,
                      "--right-format=" + right.format,
                      "--key=k",
                      filterLayout,
                      ofResult));
        };
    return new Attempt(commands, a, b, command.answer(a, b));
  }

  /** Checks the rows, their order if they are sorted, and the report's counts. */
  void checkSucceeded(Attempt attempt, List<String> printed) throws Exception {
    List<String> rows = checkRows(attempt, printed);
    boolean keepsOrder =
        List.of(SoakOutput.CSV_FOLDER, SoakOutput.CSV_FILE, SoakOutput.STDOUT).contains(output);
    if (method.contains("--sort") && keepsOrder) {
      assertThat(
              rows.stream().map(row -> row.split(" ", -1)[command.columns.indexOf("k")]).toList())
          .isSortedAccordingTo(
              method.contains("--integers")
                  ? Comparator.comparingLong(Long::parseLong)
                  : Comparator.naturalOrder());
    }
    JsonNode report = Cli.json(report());
    assertThat(report.at("/result/count").asLong()).isEqualTo(command.countOf(attempt.answer));
    assertThat(report.at("/inputs/0/rows").asInt()).isEqualTo(attempt.a.rows().size());
    if (attempt.commands.size() == 1) {
      assertThat(report.at("/inputs/1/rows").asInt()).isEqualTo(attempt.b.rows().size());
    }
  }

  void checkStillHolds(Attempt earlier) throws Exception {
    if (output.isStored()) {
      checkRows(earlier, List.of());
    }
  }

  private List<String> checkRows(Attempt attempt, List<String> printed) throws Exception {
    List<String> rows = output.read(app, folder, printed);
    assertThat(rows.size()).as("rows").isPositive().isEqualTo(attempt.answer.size());
    List<String> found = rows.stream().sorted().toList();
    List<String> wanted = attempt.answer.stream().sorted().toList();
    for (int i = 0; i < found.size(); i++) {
      assertThat(found.get(i)).isEqualTo(wanted.get(i));
    }
    return rows;
  }

  private Path report() {
    return folder.resolve("report.json");
  }

  private <T> T any(T[] choices, Predicate<? super T> suits) {
    List<T> suitable = Stream.of(choices).filter(suits).toList();
    return suitable.get(random.nextInt(suitable.size()));
  }

  private static List<String> words(Object... wordsAndLists) {
    return Stream.of(wordsAndLists)
        .flatMap(one -> one instanceof List<?> many ? many.stream() : Stream.of(one))
        .map(Object::toString)
        .toList();
  }

  @Override
  public String toString() {
    return "%s of %s and %s to %s %s"
        .formatted(command, left, right, output, words(method, filterLayout));
  }
}
