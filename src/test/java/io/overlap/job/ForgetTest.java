package io.overlap.job;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.model.Options;
import io.overlap.model.PrefilterMode;
import io.overlap.model.Report;
import io.overlap.output.publish.MortalFiles;
import io.overlap.spark.Run;
import io.overlap.testing.Cli;
import io.overlap.testing.Copies;
import io.overlap.testing.Losses;
import io.overlap.testing.RemoteFiles;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.apache.commons.io.FileUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole runs of {@code forget}. {@code ErasureTest} has a fault at each step. */
class ForgetTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"text, AUTO", "integers, FINGERPRINTS", "parquet, ON"})
  void removesJustTheGivenKeys(String kind, PrefilterMode prefilter) throws IOException {
    boolean isParquet = kind.equals("parquet");
    IntFunction<String> spelled =
        switch (kind) {
          case "text" -> id -> "café " + id;
          case "integers" -> id -> Integer.toString(id - 4000);
          default -> id -> "k\u0001%d,%s".formatted(id, id % 3 == 0 ? "" : "é" + id % 7);
        };
    Options options = Options.defaults().withSplitBytes(4096).withPrefilter(prefilter);
    Overlap overlap = Overlap.on(TestSpark.session());
    var random = new Random(kind.hashCode());
    Map<Integer, Integer> dayOfKey = new TreeMap<>();
    for (int day = 0; day < 3; day++) {
      List<Integer> ids = random.ints(3000, 0, 3000 * (day + 1)).boxed().toList();
      for (int id : ids) {
        dayOfKey.putIfAbsent(id, day);
      }
      overlap
          .with(kind.equals("integers") ? Options.defaults().withIntegers() : Options.defaults())
          .unseen(keys(ids, spelled, isParquet), history().toString(), "d" + day)
          .count();
    }
    // The first day loses all its keys, the second none, and the third some.
    List<Integer> gone = new ArrayList<>(random.ints(2000, 0, 12_000).boxed().toList());
    gone.removeIf(id -> dayOfKey.getOrDefault(id, 0) == 1);
    dayOfKey.keySet().stream().filter(id -> dayOfKey.get(id) == 0).forEach(gone::add);
    Path untouched = history().resolve("batch=d1/_batch.json");
    var written = Files.getLastModifiedTime(untouched);
    int before = dayOfKey.size();
    dayOfKey.keySet().removeAll(Set.copyOf(gone));

    Input request = keys(gone, spelled, isParquet);
    Report report = overlap.with(options).forget(request, history().toString()).run();

    assertThat(report.count()).isEqualTo(before - dayOfKey.size());
    assertThat(report.notes()).contains("Batches changed: 2 of 3.");
    assertThat(Files.getLastModifiedTime(untouched)).isEqualTo(written);
    var stored =
        TestSpark.session()
            .read()
            .format(isParquet ? "parquet" : "text")
            .load(history().toString());
    assertThat(Tables.lines(stored).stream().sorted())
        .isEqualTo(
            dayOfKey.entrySet().stream()
                .map(key -> spelled.apply(key.getKey()) + ",d" + key.getValue())
                .sorted()
                .toList());
    assertThat(overlap.unseen(request, history().toString(), "later").count())
        .isEqualTo(Set.copyOf(gone).size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"txt", "csv"})
  void leavesNoCopyAndKeepsThePermissions(String suffix) throws IOException {
    Path day = file(folder, "day." + suffix, "mail\nann\nzz-secret\n");
    ok(unseen(day, "x"), "--normalize", "lower");
    Path batch = history().resolve("batch=x");
    // What a run of unseen leaves if it is killed while it writes.
    FileUtils.copyDirectory(batch.toFile(), workFolderOfBatchY().resolve("new").toFile());
    for (File each : batch.toFile().listFiles()) {
      Files.setPosixFilePermissions(each.toPath(), PosixFilePermissions.fromString("rw-r-----"));
    }
    Files.setPosixFilePermissions(batch, PosixFilePermissions.fromString("rwxr-x---"));
    assertThat(Copies.of("secret", history())).hasSize(2);

    Path request = file(folder, "secret.txt", "ZZ-Secret\n");
    Cli ran = ok(forget(request), "--count");

    assertThat(ran.out()).isEqualTo("1\n");
    assertThat(ran.err()).contains("Batches changed: 1 of 1.", "forget: 1 key from 1 row");
    assertThat(Copies.of("secret", history())).isEmpty();
    for (File scratch : TestSpark.scratchFiles()) {
      assertThat(Copies.of("zz-secret", scratch.toPath())).isEmpty();
    }
    assertThat(history().toFile().list()).containsExactly("batch=x");
    assertThat(modeOf(batch)).isEqualTo("rwxr-x---");
    for (File each : batch.toFile().listFiles()) {
      assertThat(modeOf(each.toPath())).isEqualTo("rw-r-----");
    }
    assertThat(ok(forget(request)).err()).contains("holds none of the keys", "changed: 0 of 1.");
    assertThat(fails(2, unseen(day, "x"))).contains("brings back any key");
  }

  @Test
  void keepsOtherKeysByteForByteThoughItsShufflesAreLost() {
    Path day = file(folder, "day.txt", "gone\n\uFEFFa\n\u0001\n \n");
    ok(unseen(day, "x"));
    var isLost = new AtomicBoolean();
    RemoteFiles.beforeOpen(
        path -> {
          TaskContext task = TaskContext.get();
          if (task != null
              && "Rewriting the batches".equals(task.getLocalProperty(Run.JOB_DESCRIPTION))
              && !isLost.getAndSet(true)) {
            Losses.ofEverything();
            throw new IOException("The executor is lost");
          }
        });
    try {
      Input gone = Input.of(file(folder, "gone.txt", "gone\n").toString());
      Overlap.on(TestSpark.session()).forget(gone, RemoteFiles.name(history())).run();
    } finally {
      RemoteFiles.removeHooks();
    }
    assertThat(isLost).isTrue();
    assertThat(ok(unseen(day, "y")).out()).isEqualTo("gone\n");
  }

  @Test
  void changesTheHistoriesOfTheFirstRelease() throws IOException {
    FileUtils.copyDirectory(new File("src/test/resources/histories"), folder.toFile());
    Path integers = file(folder, "n.txt", "007\n");
    Path people = file(folder, "p.csv", "city,name\n,BO \n");
    assertThat(ok("forget", integers, "--history", folder.resolve("text"), "--count").out())
        .isEqualTo("1\n");
    ok("forget", people, "--history", folder.resolve("parquet"));
    assertThat(Cli.partLines(folder.resolve("text/batch=1"))).containsExactly("-1");
    assertThat(Tables.lines(TestSpark.session().read().parquet(folder + "/parquet")))
        .containsExactly("ann,oslo,1");

    Path report = folder.resolve("report.json");
    Path bad = file(folder, "bad.txt", "secret\n");
    assertThat(
            Cli.run("forget", bad, "--history", folder + "/text", "--report", report, "-v").err())
        .contains("is not an integer")
        .doesNotContain("secret");
    assertThat(report).content().contains("failed").doesNotContain("secret");
  }

  @Test
  void whatIsRefusedOrOnlyExplainedChangesNothing() throws IOException {
    Path keys = file(folder, "keys.txt", "secret\nother\n");
    assertThat(fails(2, forget(keys))).contains("There is no history");
    assertThat(history()).doesNotExist();
    ok(unseen(keys, "x"));

    assertThat(fails(3, forget(keys), "--max-result", 1)).contains("the result has 2 keys");
    assertThat(ok(forget(keys), "--explain").out()).contains("forget");
    assertThat(fails(2, forget(keys), "--normalize", "lower")).contains("another form");
    assertThat(fails(2, forget(file(folder, "wide.csv", "secret,x\nother,y\n"))))
        .contains("another form")
        .doesNotContain("secret");
    assertThat(fails(2, forget(file(folder, "headless.csv", "secret\nother\n"))))
        .contains("could be a header or a record")
        .doesNotContain("secret");
    assertThat(fails(2, forget(folder.resolve("headless.csv")), "--where", "true"))
        .contains("could be a header or a record");
    assertThat(fails(2, forget(folder.resolve("headless.csv")), "--where", "x = 1"))
        .doesNotContain("secret");
    Path edited = file(history(), "batch=x/part-00000.txt~", "secret\n");
    assertThat(fails(2, forget(keys))).contains("txt~, which unseen did not write");
    Files.delete(edited);
    Path backup = file(history(), "_backup/part-00000.txt", "secret\n").getParent();
    assertThat(fails(2, forget(keys))).contains("_backup, which unseen did not write");
    FileUtils.deleteDirectory(backup.toFile());
    Path batch = history().resolve("batch=x");
    Path link = Files.createSymbolicLink(batch.resolve("part-99999.txt"), keys);
    assertThat(fails(2, forget(keys))).contains("is a link");
    Files.delete(link);
    assertThat(Cli.partLines(batch)).hasSize(2);

    file(history(), "batch=x/part-99999.txt", "third\n");
    assertThat(fails(2, forget(keys))).contains("is damaged");
  }

  @Test
  void removesWhatAKilledFirstRunLeft() throws IOException {
    file(workFolderOfBatchY(), "new/part-00000.txt", "secret\n");
    ok(forget(file(folder, "keys.txt", "secret\n")));
    assertThat(history()).isEmptyDirectory();
  }

  @Test
  void aRunOnAnObjectStoreIsFinishedAfterAKillAndNoticesANewBatch() throws IOException {
    SparkSession session = MortalFiles.session();
    Overlap overlap = Overlap.on(session);
    String location = "uploading://" + history();
    Input secret = Input.of(file(folder, "secret.txt", "secret\n").toString());
    overlap
        .unseen(Input.of(file(folder, "day.txt", "secret\nkept\n").toString()), location, "x")
        .count();
    MortalFiles.Step forget = () -> overlap.forget(secret, location).run();
    // It dies between removing the batch's marker and adding the new one.
    Path marker = history().resolve("batch=x/_SUCCESS");
    MortalFiles.beforeEachStep(
        () -> {
          if (!Files.exists(marker)) {
            throw new IllegalStateException("dead");
          }
        },
        () -> assertThatThrownBy(forget::run).hasMessageContaining("0 of the 1 batches"));
    assertThat(marker).doesNotExist();
    forget.run();
    assertThat(Copies.of("secret", history())).isEmpty();
    assertThat(Cli.partLines(history().resolve("batch=x"))).containsExactly("kept");

    Input kept = Input.of(file(folder, "kept.txt", "kept\n").toString());
    assertThatThrownBy(
            () ->
                MortalFiles.meets(
                    0,
                    () -> overlap.unseen(secret, location, "y").count(),
                    () -> overlap.forget(kept, location).run()))
        .hasMessageContainingAll("Another run changed the history", "Run forget again.");
  }

  /** Makes the folder in which a run of {@code unseen} stages the batch {@code y}. */
  private Path workFolderOfBatchY() {
    long hash = UUID.nameUUIDFromBytes("batch=y".getBytes(ISO_8859_1)).getLeastSignificantBits();
    return file(history(), ".overlap-batch_y-%x/dead/staging".formatted(hash), "").getParent();
  }

  private Input keys(List<Integer> ids, IntFunction<String> spelled, boolean isCsv) {
    String lines = ids.stream().map(spelled::apply).collect(joining("\n"));
    return Input.of(
        (isCsv ? file(folder, "keys.csv", "batch,b\n" + lines) : file(folder, "keys.txt", lines))
            .toString());
  }

  private static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private Path history() {
    return folder.resolve("history");
  }

  private List<Object> unseen(Path input, String batch) {
    return List.of("unseen", input, "--history", history(), "--batch", batch);
  }

  private List<Object> forget(Path input) {
    return List.of("forget", input, "--history", history());
  }
}
