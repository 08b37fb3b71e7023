package io.overlap.output.publish;

import static io.overlap.testing.Cli.file;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.model.OverlapException;
import io.overlap.testing.Cli;
import io.overlap.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs of {@code unseen} that die or meet. Each batch's input is the key {@code shared} and its own
 * name.
 */
class HistoryPublishingTest {
  private static final SparkSession SESSION = TestSpark.session().newSession();

  static {
    SESSION.conf().set("fs.webhdfs.impl", MortalFiles.class.getName());
    SESSION.conf().set("fs.copying.impl", MortalFiles.class.getName());
    SESSION.conf().set("overlap.publish.patience", "0s");
  }

  @TempDir Path folder;
  private Path history;
  private String location;

  @AfterEach
  void revive() {
    MortalFiles.BEFORE_STEP.remove();
  }

  @ParameterizedTest
  @ValueSource(strings = {"webhdfs", "copying"})
  void aRunThatDiesAtAnyStepLosesAndRepeatsNoKey(String scheme) throws IOException {
    Set<Long> ofNext = new HashSet<>();
    int[] left = {-1};
    for (int step = 0; left[0] < 0; step++) {
      chooseHistory(scheme);
      left[0] = step;
      MortalFiles.BEFORE_STEP.set(
          () -> {
            if (left[0]-- <= 0) {
              throw new IllegalStateException("dead");
            }
          });
      try {
        run("dying");
      } catch (OverlapException death) {
        assertThat(death).hasStackTraceContaining("dead");
      }
      revive();
      long next = run("next");
      ofNext.add(next);
      assertThat(run("dying")).as("step %d", step).isEqualTo(3 - next);
      assertThat(storedKeys()).containsExactly("dying", "next", "shared");
    }
    assertThat(ofNext).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void ofTwoBatchesThatMeetAtAnyStepOneFailsAndCanBeRunAgain() throws IOException {
    int failures = 0;
    int[] left = {-1};
    for (int step = 0; left[0] < 0; step++) {
      chooseHistory("webhdfs");
      left[0] = step;
      MortalFiles.BEFORE_STEP.set(
          () -> {
            if (left[0]-- == 0) {
              revive();
              run("rival");
            }
          });
      try {
        run("first");
      } catch (OverlapException lost) {
        assertThat(lost).hasMessageStartingWith("Another run");
        assertThat(storedKeys()).containsExactly("rival", "shared");
        failures++;
      }
      revive();
      assertThat(run("first") + run("rival")).isEqualTo(3);
      assertThat(storedKeys()).as("step %d", step).containsExactly("first", "rival", "shared");
    }
    assertThat(failures).isGreaterThanOrEqualTo(3);
  }

  @Test
  void batchesOnThreadsNeverShareAKey() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<String> names = List.of("a", "b", "c");
    for (int round = 0; round < 3; round++) {
      chooseHistory("file");
      for (Future<Long> ran :
          threads.invokeAll(
              names.stream().<Callable<Long>>map(name -> () -> tryToRun(name)).toList())) {
        assertThat(ran.get()).isBetween(0L, 2L);
      }
      assertThat(names.stream().mapToLong(this::run).sum()).isEqualTo(4);
      assertThat(storedKeys()).containsExactly("a", "b", "c", "shared");
    }
    threads.shutdown();
  }

  private void chooseHistory(String scheme) throws IOException {
    history = Files.createTempDirectory(folder, "history");
    location = scheme + "://" + history;
  }

  private long tryToRun(String batch) {
    try {
      return run(batch);
    } catch (OverlapException lost) {
      return 0;
    }
  }

  private long run(String batch) {
    Path keys = file(folder, batch + ".txt", "shared\n" + batch + "\n");
    return Overlap.on(SESSION).unseen(Input.of(keys.toString()), location, batch).count();
  }

  private List<String> storedKeys() throws IOException {
    try (Stream<Path> all = Files.list(history)) {
      return all.filter(batch -> batch.getFileName().toString().startsWith("batch="))
          .flatMap(batch -> Cli.partLines(batch).stream())
          .sorted()
          .toList();
    }
  }
}
