package io.overlap.cli;

import static io.overlap.testing.KeyLists.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.engine.Figures;
import io.overlap.engine.Outcome;
import io.overlap.engine.Result;
import io.overlap.engine.plan.ExecutionPlan;
import io.overlap.job.lifecycle.Findings;
import io.overlap.job.lifecycle.Lifecycle;
import io.overlap.job.lifecycle.Request;
import io.overlap.job.lifecycle.Work;
import io.overlap.kernel.keys.Selection;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.OverlapException;
import io.overlap.model.PrefilterMode;
import io.overlap.spark.LazySession;
import io.overlap.testing.Cli;
import io.overlap.testing.KeyLists;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrefilterTest {
  @TempDir Path folder;

  private JsonNode report(Object... arguments) {
    Path report = folder.resolve("report.json");
    Cli.ok(List.of(arguments), "--count", "--report", report);
    return Cli.json(report);
  }

  @ParameterizedTest
  @CsvSource({"1, 2", "2, 2", "3, 3", "4, 5"})
  void changesNoAnswer(long seed, int sideCount) {
    var random = new Random(seed);
    List<Object> arguments = new ArrayList<>();
    List<List<String>> sides = new ArrayList<>();
    for (int side = 0; side < sideCount; side++) {
      sides.add(
          random
              .ints(500 + random.nextInt(6000), 0, 4000)
              .mapToObj(number -> "é".repeat(number % 40) + number)
              .toList());
      Path file = Cli.file(folder, side + ".txt", String.join("\n", sides.get(side)));
      arguments.add(side < 2 ? file : "--with=" + file);
    }
    arguments.addAll(List.of("--prefilter", "on", "--buckets", 3, "--split-size", "64k"));
    Set<String> inAll = new HashSet<>(sides.get(0));
    Set<String> onlyInFirst = new HashSet<>(inAll);
    for (List<String> other : sides.subList(1, sideCount)) {
      inAll.retainAll(new HashSet<>(other));
      other.forEach(onlyInFirst::remove);
    }

    assertThat(Cli.ok("intersect", arguments).lines().stream().sorted())
        .isNotEmpty()
        .containsExactlyElementsOf(new TreeSet<>(inAll));
    assertThat(Cli.ok("subtract", arguments).lines().stream().sorted())
        .isNotEmpty()
        .containsExactlyElementsOf(new TreeSet<>(onlyInFirst));
  }

  @Test
  void aTinySideAgainstAHugeOneShufflesAlmostNothing() throws IOException {
    Path tiny = KeyLists.file(folder, 399_990, 400_020);
    Path huge = KeyLists.file(folder, 0, 400_000);

    for (JsonNode report :
        List.of(report("intersect", huge, tiny), report("subtract", tiny, huge))) {
      boolean intersects = report.get("operation").asText().equals("intersect");
      assertThat(report.at("/result/count").asLong()).isEqualTo(intersects ? 10 : 20);
      assertThat(report.at("/prefilter/used").asBoolean()).isTrue();
      assertThat(report.at(intersects ? "/inputs/1/rows" : "/inputs/0/rows").asLong())
          .isEqualTo(40);
      assertThat(report.get("shuffleBytes").asLong()).isLessThan(Files.size(huge) / 50);
    }
    JsonNode same = report("intersect", huge, huge);
    assertThat(same.at("/prefilter/used").asBoolean()).isFalse();
    assertThat(same.at("/prefilter/reason").asText()).startsWith("the inputs mostly overlap");
  }

  @Test
  void theReportSaysWhyItWasNotUsed() {
    Path small = KeyLists.file(folder, 0, 10);

    assertThat(report("intersect", small, small).at("/prefilter/reason").asText())
        .isEqualTo("the inputs are small");
    assertThat(report("subtract", small, small, "--prefilter", "off").get("prefilter").toString())
        .contains("\"used\":false", "--prefilter off was given");
  }

  @Test
  void anEmptySideIsFiltered() {
    Path some = KeyLists.file(folder, 0, 3);
    Path empty = Cli.file(folder, "empty.txt", "");

    assertThat(Cli.ok("intersect", some, empty, "--prefilter=on").out()).isEmpty();
    assertThat(Cli.ok("subtract", some, empty, "--prefilter=on", "--sort").lines())
        .isEqualTo(range(0, 3));
  }

  @Test
  void anInputThatChangesBetweenPassesFailsTheJob() throws IOException {
    Path members = Cli.file(folder, "members.txt", "a\n");
    Path probed = Cli.file(folder, "probed.txt", "a\nb\nc\n");
    FileTime written = Files.getLastModifiedTime(members);
    var request =
        new Request(
            LazySession.of(TestSpark.session()),
            "subtract",
            List.of(Input.of(members.toString()), Input.of(probed.toString())),
            Options.defaults().withPrefilter(PrefilterMode.ON));

    assertThatThrownBy(
            () ->
                Lifecycle.run(
                    request,
                    job -> {
                      ExecutionPlan<Result> plan =
                          job.planner().keys(Selection.subtract(), job.sides());
                      return Work.of(
                          plan,
                          () -> {
                            Outcome<Result> filterIsBuilt = plan.execute();
                            // Neither the length nor the time gives the change away.
                            Files.setLastModifiedTime(Files.writeString(members, "b\n"), written);
                            return new Findings(
                                Findings.keys(filterIsBuilt.result().count()), Figures.NONE);
                          });
                    }))
        .isInstanceOf(OverlapException.class)
        .hasMessageContaining("members.txt changed while it was being read");
  }
}
