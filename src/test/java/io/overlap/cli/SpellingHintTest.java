package io.overlap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpellingHintTest {
  private static final String DIGEST = "257C57037D384AE37EA27A07E8A01665";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "ANN, ann, --normalize lower",
    "' Ann', ann, '--normalize trim,lower'",
    "007, 7, --integers",
    "' Ann@Example.com ', "
        + DIGEST
        + ", '--left-normalize trim,lower,md5 --right-normalize lower'",
    DIGEST + ", ann@example.com, --left-normalize lower --right-normalize md5",
  })
  void theNamedOptionMendsTheMismatch(String left, String right, String option) {
    List<Path> inputs = List.of(Cli.file(folder, "a", left), Cli.file(folder, "b", right));

    Cli ran = Cli.ok("intersect", inputs);

    assertThat(ran.out()).isEmpty();
    assertThat(StringUtils.substringBetween(ran.err(), "Try ", ".\n")).isEqualTo(option);
    assertThat(Cli.ok("intersect", inputs, List.of(option.split(" ", -1))).lines()).hasSize(1);
  }

  @Test
  void theHintKeepsTheStepsThatWereGiven() {
    Path left = Cli.file(folder, "a", " ANN\n");
    Path right = Cli.file(folder, "b", "ann\n");
    assertThat(Cli.ok("intersect", left, right, "--normalize", "trim").err())
        .contains(
            "they differ in letter case. Try --normalize trim,lower. That replaces the options");
  }

  @Test
  void paddedNumbersAreNoticedAgainstAnIntegerInput() {
    Path set = folder.resolve("set.roaring");
    Cli.ok("union", Cli.file(folder, "a", "7\n8\n"), "--integers", "-o", set);
    Path padded = Cli.file(folder, "b", "007\n008\n");
    assertThat(Cli.ok("intersect", set, padded).err()).contains("Try --integers.");
  }

  @Test
  void keysThatSimplyDifferGetTheWarningAndNoCause() {
    Path left = Cli.file(folder, "a", "ann\nBOB\n");
    assertThat(Cli.ok("intersect", left, Cli.file(folder, "b", "cy\ndee\n")).err())
        .contains("Warning: No key matched")
        .doesNotContain("suggests");
    assertThat(Cli.ok("intersect", left, Cli.file(folder, "c", "ann\nbob\n")).err())
        .doesNotContain("Warning");
  }

  @Test
  void compareNamesTheInputThatIsSpelledDifferently() {
    Path first = Cli.file(folder, "a", "ann\nbob\n");
    Path odd = Cli.file(folder, "c", "ANN\n");
    assertThat(Cli.ok("compare", first, Cli.file(folder, "b", "bob\n"), "--with", odd).err())
        .containsOnlyOnce("Warning")
        .contains("A sample of " + first + " and " + odd, "--normalize lower");
  }

  @Test
  void amongThreeInputsTheHintNamesTheHashedOneAndItsFlag() {
    Path first = Cli.file(folder, "a", DIGEST.toLowerCase(Locale.ROOT) + "\n");
    Path plain = Cli.file(folder, "c", "ann@example.com\n");
    List<Object> command = List.of("compare", first, first, "--with", plain, "--names", "a,b,c");

    assertThat(Cli.ok(command).err())
        .contains("%s gives hashes and %s plain keys.".formatted(first, plain))
        .contains("Try --input3-normalize md5.\n");
    assertThat(Cli.ok(command, "--input3-normalize", "md5").err()).doesNotContain("Warning");
  }

  @Test
  void aListThatRemovesNothingIsNoticedBesideOneThatDoes() {
    Path people = Cli.file(folder, "a", "ann@example.com\nbo@example.com\n");
    Path plain = Cli.file(folder, "b", "bo@example.com\n");
    Path hashed = Cli.file(folder, "c", DIGEST);

    assertThat(Cli.ok("subtract", people, plain, "--with", hashed).err())
        .containsOnlyOnce("Warning")
        .contains("may have matched no key. A sample of %s and %s".formatted(people, hashed))
        .contains("Try --input1-normalize md5 --input3-normalize lower. Any other input");
    assertThat(Cli.ok("subtract", people, plain, "--with", Cli.file(folder, "d", "cy\n")).err())
        .doesNotContain("Warning");
  }

  @Test
  void duplicatesDoNotHideThatASubtractionRemovedNothing() {
    Path first = Cli.file(folder, "a", "ann\nbo\nbo\n");
    assertThat(Cli.ok("subtract", first, Cli.file(folder, "b", "ANN\n")).err())
        .contains("may have matched no key", "Try --normalize lower.");
  }

  @Test
  void hashesOfTwoKindsAreSaidNeverToMatch() {
    Path people = Cli.file(folder, "a", "ann@example.com\n");
    Path md5 = Cli.file(folder, "b", DIGEST);
    assertThat(Cli.ok("subtract", people, md5, "--rows", "--left-normalize", "sha256").err())
        .contains("hashes of two kinds, which are never equal");
  }

  @Test
  void aListingSpelledUnlikeItsReferenceTripsTheGuard() {
    Path listing = Cli.file(folder, "listing.txt", "s3a://b/t/1.parquet\ns3a://b/t/2.parquet\n");
    Path live = Cli.file(folder, "live.txt", "s3://b/t/1.parquet\ns3://b/t/2.parquet\n");
    Path orphans = folder.resolve("orphans");
    Path report = folder.resolve("report.json");

    String err =
        Cli.fails(
            3, "subtract", listing, live, "--max-result=10%", "-o", orphans, "--report", report);

    assertThat(err).containsSubsequence("Warning: No key matched", "--max-result 10% tripped");
    assertThat(orphans).doesNotExist();
    assertThat(Cli.json(report).get("status").asText()).isEqualTo("guard");
    assertThat(Cli.json(report).at("/warnings/0").asText()).contains("--left-key-expr");
  }
}
