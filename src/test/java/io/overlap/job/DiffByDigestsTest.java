package io.overlap.job;

import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.api.Overlap;
import io.overlap.model.DiffOptions;
import io.overlap.model.Input;
import io.overlap.testing.Cli;
import io.overlap.testing.CountingStore;
import io.overlap.testing.Losses;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code diff --approx}, mostly against the exact form. */
class DiffByDigestsTest {
  private static final String ROWS =
      "select id %% 9000 id, if(id %% 7 = 0, null, repeat('x', id %% 300)) s, %s n from range(%s)";

  @TempDir Path folder;

  @AfterEach
  void reset() {
    CountingStore.reset();
  }

  @Test
  void givesTheExactResultUnderEveryOptionWithADigestForEachRow() throws Exception {
    Path old = Tables.parquet(folder.resolve("o.parquet"), ROWS.formatted("id * 1d", "10000"));
    Path next = folder.resolve("n");
    Tables.sql(ROWS.formatted("id + if(id % 97 = 0, id % 3, 0) * 1d", "20, 10030, 1, 3"))
        .write()
        .orc(next.toString());
    Path report = folder.resolve("report.json");
    Path page = folder.resolve("page.html");

    for (List<String> options :
        List.<List<String>>of(
            List.of("--columns", "s"),
            List.of("--key", "s", "--normalize", "lower", "--where", "id > 50", "--ignore", "n"),
            List.of("--key", "id", "--tolerance", "1", "--cells", "--bucket-memory", "64k"),
            List.of("--key", "s", "--max-key-size", "200", "--bad-records", "skip"),
            List.of("--key", "id", "--sort", "--samples", "3", "--html", page.toString()))) {
      List<String> exact = ok("diff", old, next, options, "--report", report).lines();
      JsonNode expected = Cli.json(report);

      assertThat(ok("diff", old, next, options, "--report", report, "--approx").lines())
          .as("%s", options)
          .hasSizeGreaterThan(5)
          .containsExactlyInAnyOrderElementsOf(exact);
      JsonNode found = Cli.json(report);
      assertThat(found.get("exact").asBoolean(true)).isFalse();
      for (String field : List.of("/inputs", "/result", "/diff/unchanged", "/diff/changed")) {
        assertThat(found.at(field)).isEqualTo(expected.at(field));
      }
    }
    assertThat(Cli.json(report).at("/stages/0/shuffleBytes").asLong()).isBetween(1L, 24L * 20_010);
    assertThat(page).content().contains("approximate").doesNotContain(", exact");
    assertThat(ok("diff", old, next, "--approx", "--explain").out())
        .contains("approximate", "digest");
  }

  @Test
  void takesPassesUnderALimitThatTheRowsThemselvesWouldPass() {
    Path old = Tables.parquet(folder.resolve("o.parquet"), ROWS.formatted("id", "0, 40000"));
    Path next = Tables.parquet(folder.resolve("n.parquet"), ROWS.formatted("id", "3, 40002"));

    assertThat(ok("diff", old, next, "--key", "n", "--approx", "--max-scratch", "1m").err())
        .contains("passes", "2 added, 3 removed, 0 changed, 39,997 unchanged");
  }

  @Test
  void readsNoFileAgainThatHasNoDifferingRow() {
    for (String table : List.of("old", "new")) {
      for (int part = 0; part < 3; part++) {
        String value = table.equals("new") && part == 1 ? "if(id = 150, -1, id)" : "id";
        Tables.parquet(
            folder.resolve(table).resolve(part + ".parquet"),
            "select id, %s v from range(%d, %d)".formatted(value, 100 * part, 100 * part + 100));
      }
    }
    Queue<String> opened = new ConcurrentLinkedQueue<>();
    CountingStore.beforeTaskOpens(
        path -> {
          if (org.apache.spark.TaskContext.get()
              .getLocalProperty("spark.job.description")
              .equals("Finding the changes")) {
            opened.add(path.getName());
          }
        });

    assertThat(
            ok(
                    "diff",
                    CountingStore.name(folder.resolve("old")),
                    CountingStore.name(folder.resolve("new")),
                    List.of("--key", "id", "--approx", "--split-size", 100))
                .lines())
        .containsExactly("change,id,v", "before,150,150", "after,150,-1");
    var times = opened.stream().collect(Collectors.groupingBy(name -> name, Collectors.counting()));
    assertThat(List.of(times.get("0.parquet"), times.get("2.parquet")))
        .containsOnly(times.get("1.parquet") / 2);
  }

  @Test
  void explainingReadsOnlyTheStartOfCsv() {
    Path table = file(folder, "t.csv", "id,v\n" + "1,\"a\"\n".repeat(5000));
    var readings = new AtomicInteger();
    CountingStore.beforeTaskOpens(path -> readings.incrementAndGet());
    String name = CountingStore.name(table);

    ok("diff", name, name, "--key", "id", "--approx", "--split-size", "1k", "--explain");

    assertThat(readings.get()).isBetween(1, 4);
  }

  @Test
  void aRowThatIsAnotherWhenItIsReadAgainIsNeverGiven() throws Exception {
    Path old = file(folder, "old.csv", "id,v\n1,a\n2,b\n");
    Path next = file(folder, "new.csv", "id,v\n1,a\n");
    FileTime written = Files.getLastModifiedTime(old);
    var readings = new AtomicInteger();
    // A sample and the digests come first.
    CountingStore.beforeTaskOpens(
        path -> {
          if (path.getName().equals("old.csv") && readings.incrementAndGet() == 3) {
            Files.setLastModifiedTime(Files.writeString(old, "id,v\n2,b\n1,a\n"), written);
          }
        });

    Cli ran = ok("diff", CountingStore.name(old), next, "--key", "id", "--approx");

    assertThat(ran.lines()).containsExactly("change,id,v", "removed,2,b");
    assertThat(ran.err()).contains("started over");
  }

  @Test
  void aDatasetIsPersistedAndItsResultOutlivesALoss() {
    Path old = Tables.parquet(folder.resolve("o.parquet"), "select id, id % 5 v from range(5000)");
    Input next =
        Overlap.input(
            "new", Tables.sql("select id, id % 5 v from range(0, 5000, 1, 3) where id % 1000 > 0"));

    try (var diff =
        Overlap.on(TestSpark.session())
            .diff(
                next,
                Input.of(old.toString()).withKey(List.of("id")),
                DiffOptions.defaults().withApproximation())
            .toDataset()) {
      Losses.ofEverything();

      assertThat(Tables.lines(diff.dataset()))
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 5).mapToObj(i -> "added," + 1000 * i + ",0").toList());
    }
    try (var diff =
        Overlap.on(TestSpark.session())
            .diff(
                Overlap.input("old", Tables.sql("select id from range(0, 5000, 1, 3)")),
                Overlap.input("new", Tables.sql("select id from range(5001) where id != 3333")),
                DiffOptions.defaults().withApproximation())
            .toDataset()) {
      assertThat(Tables.lines(diff.dataset()))
          .containsExactlyInAnyOrder("removed,3333", "added,5000");
    }
  }
}
