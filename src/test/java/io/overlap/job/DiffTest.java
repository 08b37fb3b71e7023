package io.overlap.job;

import static io.overlap.testing.Cli.fails;
import static io.overlap.testing.Cli.file;
import static io.overlap.testing.Cli.ok;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.overlap.api.Overlap;
import io.overlap.model.Input;
import io.overlap.spark.rows.TextType;
import io.overlap.testing.Cli;
import io.overlap.testing.Tables;
import io.overlap.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiffTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, false", "2, false", "1, true", "2, true"})
  void agreesWithJavasLists(int seed, boolean isByDigests) {
    var random = new Random(seed);
    List<String> old =
        Stream.generate(() -> row(random, seed == 1 ? 9000 : 300)).limit(6000).toList();
    List<String> next = new ArrayList<>();
    for (String row : old) {
      switch (random.nextInt(20)) {
        case 0 -> next.add(row(random, 9000));
        case 1 -> next.addAll(List.of(row, row));
        case 2, 3 -> next.add(row.substring(0, row.length() - 1) + "z");
        default -> next.add(row);
      }
    }
    Collections.shuffle(next, random);
    List<String> removed = less(old, next);
    List<String> added = less(next, old);
    Map<String, List<String>> oldByKey =
        removed.stream().collect(Collectors.groupingBy(DiffTest::keyOf));
    Map<String, List<String>> newByKey =
        added.stream().collect(Collectors.groupingBy(DiffTest::keyOf));
    Predicate<String> isPaired =
        row ->
            !keyOf(row).isEmpty()
                && oldByKey.getOrDefault(keyOf(row), List.of()).size() == 1
                && newByKey.getOrDefault(keyOf(row), List.of()).size() == 1;
    long changed = removed.stream().filter(isPaired).count();
    List<Object> tables =
        List.of(
            csv("old.csv", old),
            csv("new.csv", next),
            "--bucket-memory",
            "64k",
            "--split-size",
            "8k",
            "--buckets",
            seed == 1 ? 2 : 24,
            "--approx=" + isByDigests);
    Path report = folder.resolve("report.json");

    List<String> lines =
        ok(
                "diff",
                tables,
                "--key",
                "k",
                "--report",
                report,
                seed == 1 ? List.of("--sort") : List.of())
            .lines();
    assertThat(lines.get(0)).isEqualTo("change,k,a,b");
    assertThat(lines.stream().skip(1).sorted())
        .isEqualTo(
            Stream.concat(
                    removed.stream()
                        .map(row -> (isPaired.test(row) ? "before," : "removed,") + row),
                    added.stream().map(row -> (isPaired.test(row) ? "after," : "added,") + row))
                .sorted()
                .toList());
    IntStream.range(0, lines.size())
        .filter(i -> lines.get(i).startsWith("before,"))
        .forEach(
            i ->
                assertThat(lines.get(i + 1))
                    .startsWith("after," + lines.get(i).split(",", -1)[1] + ","));
    JsonNode figures = Cli.json(report);
    assertThat(
            Stream.of(
                    "/diff/added",
                    "/diff/removed",
                    "/diff/changed",
                    "/diff/unchanged",
                    "/result/count")
                .map(at -> figures.at(at).asLong()))
        .containsExactly(
            added.size() - changed,
            removed.size() - changed,
            changed,
            (long) old.size() - removed.size(),
            added.size() + removed.size() - changed);
    for (int column = 0; column < 3; column++) {
      int at = column;
      assertThat(figures.at("/diff/columns/" + column + "/changed").asLong())
          .isEqualTo(
              removed.stream()
                  .filter(isPaired)
                  .filter(
                      row ->
                          !row.split(",", -1)[at].equals(
                              newByKey.get(keyOf(row)).get(0).split(",", -1)[at]))
                  .count());
    }
    assertThat(ok("diff", tables).lines().stream().skip(1).sorted())
        .isEqualTo(
            Stream.concat(
                    added.stream().map(row -> "added," + row),
                    removed.stream().map(row -> "removed," + row))
                .sorted()
                .toList());
  }

  @Test
  void agreesWithSparkSqlOnFloatsNullsAndNestedValues() {
    String rows =
        """
        select id %% 40 k, array(0.0d, -0.0d, double('NaN'), 1.5d, null)[pmod(hash(id, %1$d), 5)] d,
          array('', null)[pmod(hash(id, %1$d, 1), 2)] s,
          named_struct('f', array(array(0.0f, -0.0f, null)[pmod(hash(id, %1$d, 2), 3)])) n,
          cast(id %% 2 as decimal(30, 2)) change from range(800)""";
    Dataset<Row> old = Tables.sql(rows.formatted(1));
    Dataset<Row> next = Tables.sql(rows.formatted(2));
    Input stored =
        Input.of(
            Tables.write(folder.resolve("new.parquet"), next.select("change", "n", "s", "d", "k"))
                .toString());
    try (var diff =
        Overlap.on(TestSpark.session()).diff(Overlap.input("old", old), stored).toDataset()) {
      assertThat(diff.dataset().columns())
          .containsExactly("change", "k", "d", "s", "n", "row_change");
      Dataset<Row> removed = diff.dataset().where("change = 'removed'").drop("change");
      Dataset<Row> added = diff.dataset().where("change = 'added'").drop("change");
      assertThat(List.of(removed.count(), added.count()))
          .containsOnly(old.exceptAll(next).count())
          .doesNotContain(0L);
      assertThat(
              removed
                  .exceptAll(old.exceptAll(next))
                  .union(added.exceptAll(next.exceptAll(old)))
                  .count())
          .isZero();
    }
  }

  @Test
  void comparesValuesWhereTypesDifferAndRoundsNothing() {
    Path typed =
        Tables.parquet(
            folder.resolve("t.parquet"),
            """
        select id, 7 i, 1.50 m, 0.1d d, true b, timestamp'2026-01-02 03:04:05Z' t, date'2026-01-02' day, '' e from range(8)""");
    Path text =
        file(
            folder,
            "t.csv",
            """
        ID,i,m,d,b,t,day,e
        0,7,1.5,0.1,true,2026-01-02T03:04:05Z,2026-01-02,
        1,7.0,1.500,1e-1,True,2026-01-02 04:04:05.000+01:00,2026-01-02,""
        2,007,1.5,0.1,true,2026-01-02 03:04:05,2026-01-02,
        3,7,1.501,0.1,true,2026-01-02 03:04:05,2026-01-02,
        4,7,1.5,0.100000000000000000001,true,2026-01-02 03:04:05,2026-01-02,
        5,7,1.5,0.1,0,2026-01-02 03:04:05,2026-01-02,
        6,7,1.5,0.1,true,2026-01-02 03:04:05.0000001,2026-01-02,
        7,7,1.5,0.1,true,2026-01-02 03:04:05,2026-01-02 10:00,x
        """);
    assertThat(ok("diff", typed, text, "--key", "id", "--count").err())
        .contains(
            "Rows: 0 added, 0 removed, 6 changed, 2 unchanged.",
            "Changed columns: i (1), m (1), d (1), b (1), t (1), day (1), e (1).");
  }

  @Test
  void keysPairAsTheirValuesAreCompared() {
    Path typed =
        Tables.parquet(
            folder.resolve("t.parquet"),
            "select id, 1.50 m, timestamp'2026-01-02 03:04:05Z' t, true b, 'x' v from range(3)");
    Path text =
        file(
            folder,
            "t.csv",
            """
        id,m,t,b,v
        0.0,1.50,2026-01-02 03:04:05,True,x
        1.0,1.50,2026-01-02 03:04:05,True,y
        02,1.50,2026-01-02 03:04:05,True,x
        """);
    for (String key : List.of("id", "id,m,t,b")) {
      assertThat(ok("diff", typed, text, "--key", key, "--sort").err())
          .contains("1 added, 1 removed, 1 changed, 1 unchanged");
    }
    Path old = file(folder, "o.jsonl", "{\"k\":{\"n\":1.50},\"v\":1}\n{\"v\":2}\n");
    Path next = file(folder, "n.jsonl", "{\"k\":{\"n\":1.5},\"v\":1}\n{\"v\":3}\n");
    assertThat(ok("diff", old, next, "--key", "k.n").err())
        .contains("1 added, 1 removed, 0 changed, 1 unchanged");
  }

  @Test
  void textEqualsTimesInNanosecondsAndInfinities() {
    Dataset<Row> rows =
        Tables.sql("select '2026-01-02T03:04:05.500Z' t, double('-Infinity') d, float('NaN') f")
            .withMetadata("t", TextType.NANOS.metadata());
    Input text =
        Input.of(file(folder, "t.csv", "t,d,f\n2026-01-02 03:04:05.5,-inf,nan\n").toString());
    assertThat(
            Overlap.on(TestSpark.session())
                .diff(Overlap.input("old", rows), text.withKey(List.of("t")))
                .count())
        .isZero();
  }

  @Test
  void takesTablesWithNoHeader() {
    Path old = file(folder, "old.csv", "1,a\n2,b\n");
    Path next = file(folder, "new.csv", "1,x\n3,b\n");
    assertThat(fails(2, "diff", old, next)).contains("--no-header");
    assertThat(ok("diff", old, next, "--no-header", "--key", 1, "--ignore", 2, "--sort").out())
        .isEqualTo("change,c1\nremoved,2\nadded,3\n");
  }

  @Test
  void mapsAndStructsAreEqualInAnyOrder() {
    Path old =
        Tables.parquet(
            folder.resolve("o.parquet"),
            "select id, map('a', 1, 'b', 2) m, named_struct('x', 1, 'y', 1f) s from range(2)");
    Path next =
        Tables.parquet(
            folder.resolve("n.parquet"),
            "select id, map('b', 2L, 'a', 1L + id) m, named_struct('y', 1d, 'x', 1L) s from range(2)");
    assertThat(ok("diff", old, next, "--key", "id", "--output-format", "jsonl").lines())
        .containsExactly(
            "{\"change\":\"before\",\"id\":1,\"m\":{\"a\":1,\"b\":2},\"s\":{\"x\":1,\"y\":1.0}}",
            "{\"change\":\"after\",\"id\":1,\"m\":{\"a\":2,\"b\":2},\"s\":{\"x\":1,\"y\":1.0}}");
    Path flat = Tables.parquet(folder.resolve("f.parquet"), "select 0 id, 1 m, 2 s");
    assertThat(fails(2, "diff", old, flat, "--key", "id"))
        .contains("cannot be compared", "--ignore m");
  }

  @Test
  void gatesAMigrationThatCompareWouldPass() {
    Path old = file(folder, "old.csv", "id,name\n1,Ann\n2,Bo\n");
    Path repeated = file(folder, "repeated.csv", "id,name\n1,Ann\n2,Bo\n2,Bo\n");
    Path wider = file(folder, "wider.csv", "id,name,loaded\n1,Ann,x\n2,Bo,y\n");
    Path out = folder.resolve("changes.csv");
    assertThat(fails(3, "diff", old, repeated, "--key", "id", "--max-result", 0, "-o", out))
        .contains("Rows: 1 added, 0 removed");
    assertThat(out).doesNotExist();
    assertThat(fails(2, "diff", old, wider, "--key", "id"))
        .contains("wider.csv has \"loaded\"", "--ignore");
    assertThat(fails(2, "diff", old, wider, "--ignore", "laoded")).contains("neither table has");
    assertThat(ok("diff", old, wider, "--key", "id", "--ignore", "Loaded", "--max-result", 0).err())
        .contains("2 unchanged");
  }

  @Test
  void takesKeysOfOtherNamesLinesAndEmptyTables() {
    Path old = file(folder, "old.csv", "id,name\n1,Ann\n");
    Path renamed = file(folder, "new.jsonl", "{\"name\":\"Anna\",\"no\":1}\n");
    Path empty = file(folder, "empty.csv", "");
    assertThat(ok("diff", old, renamed, "--left-key", "id", "--right-key", "no").out())
        .isEqualTo("change,id,name\nbefore,1,Ann\nafter,1,Anna\n");
    assertThat(ok("diff", empty, old, "--key", "id").out())
        .isEqualTo("change,id,name\nadded,1,Ann\n");
    assertThat(ok("diff", old, empty).out()).isEqualTo("change,id,name\nremoved,1,Ann\n");
    assertThat(ok("diff", file(folder, "a.txt", "x\ny\n"), file(folder, "b.txt", "y\n")).out())
        .isEqualTo("change,key\nremoved,x\n");
    assertThat(ok("diff", old, old, "--explain").out()).contains("rows that have no equal");
    assertThat(fails(2, "diff", old, old, "--sort")).contains("Name it with --key");
    assertThat(fails(2, "diff", old, old, "--normalize", "lower")).contains("Name it with --key");
  }

  private static String row(Random random, int keys) {
    int key = random.nextInt(keys);
    return "%s,a%d,b%d"
        .formatted(key % 50 == 0 ? "" : "k" + key, random.nextInt(2), random.nextInt(3));
  }

  private static String keyOf(String row) {
    return row.substring(0, row.indexOf(','));
  }

  private static List<String> less(List<String> rows, List<String> others) {
    Map<String, Integer> left = new HashMap<>();
    others.forEach(row -> left.merge(row, 1, Integer::sum));
    return rows.stream().filter(row -> left.merge(row, -1, Integer::sum) < 0).toList();
  }

  private Path csv(String name, List<String> rows) {
    return file(folder, name, "k,a,b\n" + String.join("\n", rows) + "\n");
  }
}
