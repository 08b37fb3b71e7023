package io.overlap.job.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.model.OverlapException;
import io.overlap.output.publish.Interleaving;
import io.overlap.output.publish.MortalFiles;
import io.overlap.output.publish.Publication;
import io.overlap.output.publish.Publication.Existing;
import io.overlap.output.publish.Publication.Shape;
import io.overlap.report.Json;
import io.overlap.spark.storage.Storage;
import io.overlap.testing.Cli;
import io.overlap.testing.Copies;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A fault at each step of changing a history, with no Spark job. The batches {@code a} and {@code
 * b} each hold their own name and a secret. {@code ForgetTest} has whole runs.
 */
class ErasureTest {
  private static final Storage STORAGE = MortalFiles.storage();

  @TempDir java.nio.file.Path folder;
  private java.nio.file.Path local;
  private Path place;

  @ParameterizedTest
  @CsvSource({"webhdfs, secret, 2", "copying, secret-a, 3"})
  void aRunThatDiesAtAnyStepLosesNoOtherKeyAndTheNextLeavesNoCopy(
      String scheme, String secret, int keysAtEnd) throws IOException {
    Set<Integer> keysLeft = new HashSet<>();
    boolean died = true;
    for (int step = 0; died; step++) {
      makeHistory(scheme);
      died = MortalFiles.dies(step, () -> succeeds(() -> forget(secret)));
      keysLeft.add(storedKeys().size());
      forget(secret);
      assertThat(Copies.of(secret, local)).as("step %d", step).isEmpty();
      assertThat(storedKeys()).as("step %d", step).contains("a", "b").hasSize(keysAtEnd);
    }
    assertThat(keysLeft).contains(keysAtEnd, 3, 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"webhdfs", "copying"})
  void nothingIsLeftOfAnUnseenThatDiedAtAnyStep(String scheme) throws IOException {
    boolean died = true;
    for (int step = 0; died; step++) {
      makeHistory(scheme);
      died = MortalFiles.dies(step, () -> unseen("a", "a", "secret-a2"));
      forget("secret-a");
      assertThat(Copies.of("secret-a", local)).as("step %d", step).isEmpty();
      assertThat(storedKeys()).containsExactly("a", "b", "secret-b");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "c"})
  void aBatchThatIsPublishedBeforeTheLastCheckFailsTheRun(String batch) throws IOException {
    int failures = 0;
    boolean met = true;
    for (int step = 0; met; step++) {
      makeHistory("webhdfs");
      boolean[] isEarly = {false};
      boolean[] succeeded = {false};
      met =
          MortalFiles.meets(
              step,
              () -> {
                isEarly[0] = hasFile("staging");
                unseen(batch, "a", "b", "secret-new");
              },
              () -> succeeded[0] = succeeds(() -> forget("secret")));
      assertThat(isEarly[0] && succeeded[0]).as("step %d", step).isFalse();
      failures += succeeded[0] ? 0 : 1;
      assertThat(storedKeys()).as("step %d", step).containsOnlyOnce("a", "b");
      assertThat(storedKeys().contains("secret-new")).isEqualTo(met);
    }
    assertThat(failures).isGreaterThan(20);
  }

  @Test
  void aRunNeverBringsBackWhatAnotherRemovedAtAnyStep() throws IOException {
    boolean met = true;
    for (int step = 0; met; step++) {
      makeHistory("webhdfs");
      met = MortalFiles.meets(step, () -> forget("secret-a"), () -> succeeds(() -> forget("a")));
      assertThat(Copies.of("secret-a", local).isEmpty()).as("step %d", step).isEqualTo(met);
      assertThat(storedKeys()).contains("b", "secret-b");
    }
  }

  @Test
  void aBatchThatChangedSinceItWasReadIsNotReplaced() throws IOException {
    makeHistory("webhdfs");
    MortalFiles.Step late = findKeys("a");
    forget("secret");
    assertThat(succeeds(late)).isFalse();
    assertThat(Copies.of("secret", local)).isEmpty();
  }

  @Test
  void anUnseenInStepWithItNeverTakesAStoredKeyForNew() throws Exception {
    Set<List<Boolean>> outcomes = new HashSet<>();
    for (int seed = 0; seed < 20; seed++) {
      makeHistory("webhdfs");
      outcomes.add(Interleaving.run(seed, () -> forget("secret"), () -> unseen("c", "a", "b")));
      assertThat(storedKeys()).as("seed %d", seed).containsOnlyOnce("a", "b");
    }
    assertThat(outcomes).contains(List.of(true, false), List.of(false, true));
  }

  @Test
  void anUnseenThatListedTheHistoryInASwapPublishesNothing() throws IOException {
    makeHistory("webhdfs");
    List<History> listed = new ArrayList<>();
    MortalFiles.beforeEachStep(
        () -> succeeds(() -> listed.add(History.list(STORAGE, place))), () -> forget("secret"));
    assertThat(listed.stream().filter(history -> history.batches().size() == 1))
        .isNotEmpty()
        .allSatisfy(
            stale -> assertThat(succeeds(() -> publish(stale, "c", List.of("a", "b")))).isFalse());
  }

  private void makeHistory(String scheme) throws IOException {
    local = Files.createTempDirectory(folder, "history");
    place = STORAGE.resolve(scheme + "://" + local);
    for (String batch : List.of("a", "b")) {
      Cli.file(local, "batch=" + batch + "/part-00000.txt", batch + "\nsecret-" + batch + "\n");
      Cli.file(local, "batch=" + batch + "/_batch.json", Json.of(recordOf(2)));
      Cli.file(local, "batch=" + batch + "/_SUCCESS", "");
    }
  }

  private static BatchRecord recordOf(long keys) {
    return new BatchRecord(1, "text", List.of("key"), false, List.of(), "", null, keys);
  }

  private static boolean succeeds(MortalFiles.Step run) throws IOException {
    try {
      run.run();
      return true;
    } catch (OverlapException stopped) {
      return false;
    }
  }

  /** Does to the history what {@code forget} does, for the keys that start with {@code prefix}. */
  private void forget(String prefix) throws IOException {
    findKeys(prefix).run();
  }

  /** Reads the history now, and returns the step that changes it. */
  private MortalFiles.Step findKeys(String prefix) throws IOException {
    History history = History.recoverAndList(STORAGE, place);
    Map<String, List<String>> staying = new HashMap<>();
    SortedMap<String, BatchRecord> changed = new TreeMap<>();
    for (String batch : history.batches().keySet()) {
      List<String> rest = keysOf(batch).stream().filter(key -> !key.startsWith(prefix)).toList();
      if (rest.size() < keysOf(batch).size()) {
        staying.put(batch, rest);
        changed.put(batch, recordOf(rest.size()));
      }
    }
    return () ->
        new Erasure(history, null, changed)
            .apply(
                scratch -> {
                  Map<String, List<FileStatus>> parts = new HashMap<>();
                  for (String batch : staying.keySet()) {
                    Path part = new Path(scratch, "part-0000%d.txt".formatted(parts.size()));
                    write(part, String.join("\n", staying.get(batch)));
                    parts.put(batch, List.of(STORAGE.fileSystem(part).getFileStatus(part)));
                  }
                  return parts;
                },
                "{}");
  }

  /** Does to the history what {@code unseen --overwrite} does. */
  private void unseen(String batch, String... keys) throws IOException {
    History history = History.recoverAndList(STORAGE, place);
    List<String> unseen = new ArrayList<>(List.of(keys));
    history.batches().keySet().stream()
        .filter(other -> !other.equals(batch))
        .forEach(other -> unseen.removeAll(keysOf(other)));
    publish(history, batch, unseen);
  }

  private void publish(History history, String batch, List<String> keys) throws IOException {
    Path target = History.folderOf(place, batch);
    try (var publication = new Publication(STORAGE, target, Shape.FOLDER, Existing.REPLACE)) {
      publication.require(() -> history.checkUnchanged(batch));
      write(new Path(publication.staged(), "part-00000.txt"), String.join("\n", keys));
      write(new Path(publication.staged(), BatchRecord.FILE_NAME), Json.of(recordOf(keys.size())));
      publication.publish();
    }
  }

  private static void write(Path file, String text) throws IOException {
    try (OutputStream out = STORAGE.fileSystem(file).create(file)) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private boolean hasFile(String name) throws IOException {
    try (Stream<java.nio.file.Path> all = Files.walk(local)) {
      return all.anyMatch(file -> file.endsWith(name));
    }
  }

  private List<String> keysOf(String batch) {
    return Cli.partLines(local.resolve("batch=" + batch));
  }

  /** The keys that the next run finds. */
  private List<String> storedKeys() throws IOException {
    return History.recoverAndList(STORAGE, place).batches().keySet().stream()
        .flatMap(batch -> keysOf(batch).stream())
        .sorted()
        .toList();
  }
}
