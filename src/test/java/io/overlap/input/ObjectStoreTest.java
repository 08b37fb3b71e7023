package io.overlap.input;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.json;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.overlap.testing.CountingStore;
import io.overlap.testing.CountingStore.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs on a store that rounds times, and on which every call is a request. */
class ObjectStoreTest {
  private static final long WRITTEN_MILLIS = 1_700_000_000_789L;

  @TempDir Path folder;

  @AfterEach
  void resetStore() {
    CountingStore.reset();
  }

  @ParameterizedTest
  @ValueSource(strings = {"txt", "csv", "parquet"})
  void aRoundedTimeIsNoChangeAndALaterOneIs(String suffix) throws IOException {
    Path object = Files.createDirectory(folder.resolve("in")).resolve("a." + suffix);
    ok("union", file(folder, "keys.txt", "ann\nbob\n"), "-o", object);
    setTime(object, WRITTEN_MILLIS);
    String input = CountingStore.name(object.getParent());

    assertThat(ok("union", input).lines()).containsExactlyInAnyOrder("ann", "bob");

    CountingStore.beforeTaskOpens(path -> setTime(object, WRITTEN_MILLIS + 2000));
    assertThat(fails(1, "union", input)).contains("a." + suffix, "changed while it was being read");
  }

  @Test
  void anotherSizeWithinTheSameSecondIsAChange() throws IOException {
    Path object = file(folder, "in/a.txt", "ann\n");
    setTime(object, WRITTEN_MILLIS);
    CountingStore.beforeTaskOpens(
        path -> setTime(Files.writeString(object, "bob\ncy\n"), WRITTEN_MILLIS));

    assertThat(fails(1, "union", CountingStore.name(object.getParent())))
        .contains("changed while it was being read");
  }

  @ParameterizedTest
  @ValueSource(strings = {"txt", "csv"})
  void aGlobCostsAboutTheCallsOfItsFolder(String suffix) {
    int objects = 300;
    for (int i = 0; i < objects; i++) {
      file(folder, "in/part-" + i + "." + suffix, "key\nk" + i + "\n");
    }
    String input = CountingStore.name(folder.resolve("in"));

    for (String status : List.of("ok", "skipped")) {
      List<Call> ofFolder = scheduledRun(input, "of-folder", status);
      List<Call> ofGlob = scheduledRun(input + "/*." + suffix, "of-glob", status);

      assertThat(ofFolder).hasSizeBetween(1, objects / 5);
      assertThat(ofGlob).hasSizeBetween(1, ofFolder.size() + 5);
      assertThat(json(folder.resolve("of-glob.json")).at("/result/count").asInt())
          .isEqualTo(suffix.equals("txt") ? objects + 1 : objects);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"txt", "csv", "parquet"})
  void eachFolderIsListedOnceARun(String suffix) throws IOException {
    Path in = writeTree(suffix);
    Path[] folders = {in, in.resolve("x=1"), in.resolve("x=1/y=1"), in.resolve("x=1/y=2")};

    for (String glob : List.of("", "/*/*/*." + suffix, "/**/*." + suffix)) {
      assertThat(listings(scheduledRun(CountingStore.name(in) + glob, "out", "ok")))
          .as(glob)
          .extracting(Call::path)
          .containsExactlyInAnyOrder(folders);
      Files.delete(folder.resolve("out.txt"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/**/*.txt"})
  void aStoreThatListsTreesIsListedInOneCall(String glob) throws IOException {
    Path in = writeTree("txt");
    file(in, "x=1/_logs/a.txt", "hidden\n");

    assertThat(listings(scheduledRun(CountingStore.Flat.name(in) + glob, "out", "ok")))
        .containsExactly(new Call("listFiles", in));
    assertThat(Files.readAllLines(folder.resolve("out.txt"))).containsExactlyInAnyOrder("k1", "k2");
  }

  @Test
  void aReportThatAnInputsGlobWouldMatchIsRefused() {
    file(folder, "in/day=1/a.json", "{\"id\": \"a\"}\n");
    Path report = folder.resolve("in/day=1/report.json");

    for (String glob : List.of("/in/day=1/*.json", "/in/*/{a,report}.json", "/**/*.json")) {
      assertThat(fails(2, "union", folder + glob, "--report", report))
          .as(glob)
          .contains("report", "input");
      assertThat(report).doesNotExist();
    }
    assertThat(ok("union", folder + "/in/day=1/a*.json", "--report", report).lines())
        .containsExactly("a");
  }

  private Path writeTree(String suffix) throws IOException {
    for (int y = 1; y <= 2; y++) {
      Path leaf = Files.createDirectories(folder.resolve("in/x=1/y=" + y));
      ok("union", file(folder, "keys.txt", "k" + y + "\n"), "-o", leaf.resolve("a." + suffix));
    }
    return folder.resolve("in");
  }

  /** Runs a job with a scheduler's options, and returns the driver's calls to the store. */
  private List<Call> scheduledRun(String input, String name, String status) {
    Path report = folder.resolve(name + ".json");
    List<String> key = List.of("--key", "key");
    Path output = folder.resolve(name + ".txt");
    ok("union", input, key, "-o", output, "--report", report, "--skip-existing");
    assertThat(json(report).get("status").asText()).isEqualTo(status);
    return CountingStore.takeDriverCalls();
  }

  private static List<Call> listings(List<Call> calls) {
    return calls.stream().filter(call -> call.method().startsWith("list")).toList();
  }

  private static void setTime(Path file, long millis) throws IOException {
    Files.setLastModifiedTime(file, FileTime.fromMillis(millis));
  }
}
