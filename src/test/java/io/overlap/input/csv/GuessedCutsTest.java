package io.overlap.input.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.api.Overlap;
import io.overlap.input.Scan;
import io.overlap.input.files.Splits;
import io.overlap.input.records.ReadSettings;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.spark.Run;
import io.overlap.testing.Batches;
import io.overlap.testing.Cli;
import io.overlap.testing.Fuzz;
import io.overlap.testing.Scans;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Encoders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on files whose splits start where a guess says, which long cells can make wrong. */
class GuessedCutsTest {
  private static final String STARTED_OVER = "started over, as a split of CSV";
  private static final List<String> CUT = List.of("--key=id", "--split-size=40k");
  // Longer than the stretch that a guess is made from. Its lines are well-formed records.
  private static final String LONG_CELL = '"' + "9,fake\n".repeat(40_000) + "9,fake\"";
  private static final String MISLEADING = "id,note\n1,a\n2," + LONG_CELL + "\n3,b\n1,c\n";

  @TempDir Path folder;

  @Test
  void onlyAFileThatMisleadsTheGuessIsSurveyed() throws Exception {
    for (String note : List.of("plain", "\"\"", "\"two\n9,lines\"", "5\" disk")) {
      Path file = Cli.file(folder, "a.csv", "id,note\n" + records(30_000, note));
      assertThat(surveysToCount(file, 30_000)).as(note).isZero();
    }
    assertThat(surveysToCount(Cli.file(folder, "a.csv", MISLEADING), 3)).isPositive();
  }

  private static int surveysToCount(Path file, int keys) throws Exception {
    var surveys = new AtomicInteger();
    var listener =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            if (("Finding the records of " + file)
                .equals(job.properties().getProperty(Run.JOB_DESCRIPTION))) {
              surveys.incrementAndGet();
            }
          }
        };
    SparkContext spark = TestSpark.session().sparkContext();
    spark.addSparkListener(listener);
    try {
      Cli ran = Cli.ok("union", file, CUT, "--count");
      spark.listenerBus().waitUntilEmpty();
      assertThat(ran.out()).isEqualTo(keys + "\n");
      assertThat(ran.err().contains(STARTED_OVER)).isEqualTo(surveys.get() > 0);
      return surveys.get();
    } finally {
      spark.removeSparkListener(listener);
    }
  }

  @Test
  void theKeysAndCountsAreThoseThatWereWritten() {
    List<Boolean> startedOver = new ArrayList<>();
    Fuzz.rounds(14, random -> startedOver.add(readsWhatWasWritten(random)));
    assertThat(startedOver).contains(true, false);
  }

  private boolean readsWhatWasWritten(Random random) {
    int style = random.nextInt(3);
    boolean skips = random.nextBoolean();
    boolean isLatin = random.nextInt(4) == 0;
    String lineEnd = style == 2 ? "\n" : pick(random, "\n", "\r\n", "\r");
    // Where every quoted cell ends in a line break, no quote shows whether it opens or closes.
    String cellEnd = pick(random, "", "", "\n");
    int longCellEvery = random.nextBoolean() ? 2000 : Integer.MAX_VALUE;
    var text =
        new StringBuilder(isLatin ? "" : pick(random, "", "\uFEFF")).append("id,note" + lineEnd);
    List<String> keys = new ArrayList<>();
    int rows = 0;
    for (; text.length() < 350_000; rows++) {
      if (skips && rows > 200 && random.nextInt(100) == 0) {
        text.append("ragged,1,2" + lineEnd);
        continue;
      }
      var cell = new StringBuilder();
      for (int i = random.nextInt(5); i > 0; i--) {
        cell.append(pick(random, "a", "é", "\"", "\\", ",", "\n", "\r\n", "\r", "\nfake,x\n"));
      }
      if (rows > 200 && random.nextInt(longCellEvery) == 0) {
        cell.append(
            pick(random, "\nfake,x", "\r\nfake", "\\\\\\\\\\\n", "a,\"\"\n").repeat(30_000));
      }
      keys.add("é" + rows);
      String note = rows < 200 || random.nextInt(3) == 0 ? "x" : written(cell + cellEnd, style);
      text.append("é" + rows + "," + note + lineEnd);
    }
    Cli ran =
        Cli.ok(
            "union",
            Cli.file(folder, "a.csv", text.toString().getBytes(isLatin ? ISO_8859_1 : UTF_8)),
            "--key=id",
            "--split-size=" + (12_000 + random.nextInt(60_000)),
            "--encoding=" + (isLatin ? "ISO-8859-1" : "UTF-8"),
            "--bad-records=" + (skips ? "skip" : "fail"),
            "--option=escape=" + (style == 0 ? "\"" : "\\"),
            "--option=quote=" + (style == 2 ? "none" : "\""),
            "--report=" + folder.resolve("report.json"));

    assertThat(ran.lines().stream().sorted().toList()).isEqualTo(keys.stream().sorted().toList());
    assertThat(Cli.json(folder.resolve("report.json")).at("/inputs/0/rows").asInt())
        .isEqualTo(rows);
    return ran.err().contains(STARTED_OVER);
  }

  /** With doubled quotes, with escapes in quotes, or with escapes and no quotes. */
  private static String written(String cell, int style) {
    String escaped = cell.replace("\\", "\\\\");
    return switch (style) {
      case 0 -> '"' + cell.replace("\"", "\"\"") + '"';
      case 1 -> '"' + escaped.replace("\"", "\\\"") + '"';
      default -> escaped.replace(",", "\\,").replace("\n", "\\\n");
    };
  }

  @Test
  void everyKindOfJobStartsOverAndLeavesOnlyItsResult() {
    Path file = Cli.file(folder, "a.csv", MISLEADING);
    Path other = Cli.file(folder, "b.csv", "id,note\n3,b\n9,fake\n");
    Path out = folder.resolve("out");

    Cli.ok(
        "intersect", file, other, CUT, "--rows", "--prefilter=on", "-o", out.resolve("rows.csv"));
    assertThat(out.resolve("rows.csv")).hasContent("id,note\n3,b\n");
    assertThat(out.toFile().list()).containsExactly("rows.csv");
    assertThat(Cli.ok("dedupe", file, CUT).out()).isEqualTo(MISLEADING.replace("1,c\n", ""));
    assertThat(Cli.ok("union", file, CUT, "--integers", "--sort").lines())
        .containsExactly("1", "2", "3");
    Path unique = Cli.file(folder, "c.csv", MISLEADING.replace("1,c\n", ""));
    assertThat(Cli.ok("diff", unique, other, CUT, "--count").out()).isEqualTo("3\n");

    Cli.ok("bloom", "build", file, CUT, "--fpp=1e-6", "-o", out.resolve("a.bloom"));
    assertThat(Cli.ok("bloom", "query", out.resolve("a.bloom"), other, CUT).lines())
        .containsExactly("3");
    String history = "--history=" + out.resolve("history");
    assertThat(Cli.ok("unseen", file, CUT, history, "--batch=1", "--count").out()).isEqualTo("3\n");
    assertThat(Cli.ok("unseen", other, CUT, history, "--batch=2").lines()).containsExactly("9");

    try (var result =
        Overlap.on(TestSpark.session())
            .with(Options.defaults().withSplitBytes(40_000))
            .union(Input.of(file.toString()).withKey("id"))
            .toDataset()) {
      assertThat(result.dataset().as(Encoders.STRING()).collectAsList())
          .containsExactlyInAnyOrder("1", "2", "3");
    }
  }

  @Test
  void noRecordIsReadTwiceWhereAClosingQuoteIsTakenToOpenACell() {
    String cell = '"' + "line\n".repeat(12_000) + '"';
    Path file = Cli.file(folder, "a.csv", "id,note\n-1," + cell + "\n" + records(40_000, "x"));

    assertThat(Cli.ok("occurs", file, CUT, "--times=1", "--count").out()).isEqualTo("40001\n");
  }

  @Test
  void onlyARecordThatIsBadIsReported() {
    String ragged = MISLEADING.replace("9,fake\n", "9,9,99\n") + "4,d,e,f\n";
    assertThat(Cli.fails(2, "union", Cli.file(folder, "a.csv", ragged), CUT))
        .contains("line 3 after the first %,d bytes: 4 cells".formatted(ragged.indexOf("3,b")));

    Path unclosed = Cli.file(folder, "b.csv", "id,note\n1,a\n2,\"b\n" + records(40_000, "x"));
    assertThat(Cli.fails(2, "union", unclosed, CUT, "--bad-records=skip"))
        .contains("line 3: a quote opens a cell and never closes");
  }

  @Test
  void aWrongGuessIsFoundThoughTheSplitBeforeItWasNotRead() {
    Input input = Input.of(Cli.file(folder, "a.csv", MISLEADING).toString()).withKey("id");
    try (var run = new Run(TestSpark.session())) {
      Scan scan = Scans.of(run, input, new ReadSettings(100, 1 << 20, false), 40_000);
      scan.guessCuts();
      int[] beforeLast = {scan.splits() - 2};

      assertThat(
              scan.keys()
                  .flatMap(keys -> Batches.keys(keys).iterator())
                  .collectPartitions(beforeLast)[0])
          .contains("9");
      assertThatThrownBy(scan::checkCuts).isInstanceOf(Splits.Miscut.class);
    }
  }

  private static String records(int count, String note) {
    return IntStream.range(0, count)
        .mapToObj(id -> id + "," + note + "\n")
        .collect(Collectors.joining());
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
